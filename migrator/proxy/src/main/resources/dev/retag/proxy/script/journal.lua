-- Defines append() and putOff(), which add a command to this script's journal entry. Each leaves the entry whole, since
-- the script may fail afterwards. Entry.java describes the format.
-- It needs R, the server's redis table; entry, from NewEntry.forScript; and denied(). It sets journal, as read.lua replies.
local commandsKey, listed, count, header, checks, putOff = nil, {}, 0
if entry ~= '' then
  local size
  commandsKey, size, header = string.match(entry, '^(%S+) (%d+) (.*)$')
  checks, header = string.sub(header, size + 1), string.sub(header, 1, size)
  local refusal = denied(checks)
  if refusal then return {err = refusal} end
end
local function word(text) return #text .. ':' .. text end
-- Takes commands that are in the entry's format already, and the key that they write, with its cluster's letter.
local function appendText(key, text)
  local list = string.match(commandsKey, '^(.*}):')
  if not journal then journal = {R.call('TIME')[1], '', '', R.call('LRANGE', list, 0, -1)} text = 'o' .. text end
  R.call('APPEND', commandsKey, text)
  listed[#listed + 1] = text
  if not listed[key] then
    listed[key], header = true, header .. word(key)
    if journal[3] == '' then R.call('RPUSH', list, header) else R.call('LSET', list, -1, header) end
    journal[3] = header
  end
end
local function append(strict, key, words)
  local text = {word(tostring(#words)), word(strict and 'e' or '-'), word(key)}
  for i, each in ipairs(words) do text[i + 3] = word(each) end
  appendText(key, table.concat(text))
  count = count + 1
end
local function finishJournal()
  if journal then journal[2] = table.concat(listed) end
  return journal or {}
end
-- Gives a stand-in for the reply, which the proxy replaces; or nil and an error.
putOff = function(strict, on, command, key, ...)
  local words = {command, key, ...}
  for i = 3, select('#', ...) + 2 do
    if type(words[i]) == 'number' then words[i] = string.format('%.17g', words[i]) end
    if type(words[i]) ~= 'string' then return nil, 'ERR Lua redis lib command arguments must be strings or integers' end
  end
  if R.acl_check_cmd and not R.acl_check_cmd(unpack(words)) then
    return nil, 'NOPERM this user has no permissions to run the \'' .. string.lower(command) .. '\' command on that key'
  end
  append(strict, (on == '' and 'h' or 't') .. key, words)
  return {ok = 'retag:reply:' .. count}
end
