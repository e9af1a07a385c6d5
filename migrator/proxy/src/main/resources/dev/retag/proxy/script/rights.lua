-- Defines denied(checks), which asks whether the client's user may run some commands. Redis 6.2 cannot say.
-- The checks are words of the form LENGTH:BYTES: for each command the number of its words, and then those.
-- It gives a NOPERM error for the first that the user may not run, or else nothing.
local function denied(checks)
  local at = 1
  local function word()
    local colon = string.find(checks, ':', at, true)
    at = colon + 1 + tonumber(string.sub(checks, at, colon - 1))
    return string.sub(checks, colon + 1, at - 1)
  end
  while R.acl_check_cmd and at <= #checks do
    local command = {}
    for i = 1, tonumber(word()) do command[i] = word() end
    if not R.acl_check_cmd(unpack(command)) then
      return 'NOPERM this user has no permissions to run the \'' .. string.lower(command[1]) .. '\' command on one of the keys of the operation'
    end
  end
end
