-- Goes before a client's script, joined into one line so that the script's line numbers stay. It gives the script its
-- old KEYS, and a redis.call that maps key arguments. Prelude.java fills in the words between @ signs.
-- KEYS: the live names. One of another tag is replaced by the journal's name, and more may follow.
-- ARGV: the script's own; the old KEYS; the journal entry that it may write, or ""; the tag where it runs; the tag where
--   it will run once all is switched; "m" if the keys of that tag move, or "r" if some job has renamed them already;
--   the number of old KEYS.
-- A tag on the target cluster has "}" before it, which no tag holds. A script with no keys gets "" as its tags, or "}"
-- if it must ask to be sent to its first key.
-- The reply is the script's own, or else {"retag_report", {key, 1 if its write can be put off, ...}, journal, reply}
-- for the keys that do not share its tag.
local KEYS, redis, server, retag_call, retag_pcall, retag_finish = KEYS do
local R, L, A, sub, find, match, lower = _G.redis, KEYS, ARGV, string.sub, string.find, string.match, string.lower
local top = #A
local n, moving, home, here, entry = tonumber(A[top]), A[top - 1] ~= '', A[top - 2], A[top - 3], A[top - 4]
local renamed = A[top - 1] == 'r'
local live, back, noted, notes, first, published, reroute, journal = {}, {}, {}
KEYS = {}
for i = 1, n do
  local old = A[top - 5 - n + i]
  KEYS[i] = old
  if entry == '' or sub(L[i], 1, 6) ~= 'retag:' then live[old] = L[i] end
end
for i = top, top - 4 - n, -1 do A[i] = nil end
local function tag(k)
  local t = match(k, '^[^{]*{([^}]*)}')
  return t ~= '' and t or k
end
local function bucket(s, modulus)
  local crc = 0
  for i = 1, #s do
    crc = bit.bxor(crc, string.byte(s, i) * 256)
    for _ = 1, 8 do crc = bit.band(crc >= 32768 and bit.bxor(crc * 2, 4129) or crc * 2, 65535) end
  end
  return crc % modulus
end
-- The live name and its cluster's mark, the same once all is switched, whether it moves, and whether it is independent.
local function locate(k, ask)
  local on, moves, free = ''
  if sub(k, 1, 6) == 'retag:' then return k, on, k, on end
  @JOBS@
  return k, on, k, on, moves, free
end
local function note(k, later)
  notes = notes or first and {first, 0} or {}
  if (noted[k] or 2) > later and #notes < 64 then
    noted[k] = later
    notes[#notes + 1] = k
    notes[#notes + 1] = later
  end
end
local function refusal(k, why)
  return 'CROSSSLOT retag proxy: the script uses ' .. string.gsub(k, '%c', '?') .. ', which is no longer in the slot of its KEYS' .. why
end
-- The live name. Or nil and an error. Or, for a write that is to be put off, nil, nil, the live name and its mark.
local function name(k, later)
  if live[k] then return live[k] end
  if type(k) ~= 'string' then
    if type(k) ~= 'number' then return k end
    k = tostring(k)
  end
  local now, on, last, lastOn, moves = locate(k)
  if home == '}' and not published then
    reroute = reroute or 'RETAG_REROUTE ' .. string.gsub(k, '.', function(c) return string.format('%02x', string.byte(c)) end)
    return nil, reroute
  end
  if home == '' or home == '}' then
    here, home, moving, first = tag(k), lastOn .. tag(last), moves, k
    if published and moves then note('PUBLISH', 0) end
  end
  if (moves or moving) and lastOn .. tag(last) ~= home then note(k, later)
  elseif on .. tag(now) == here then live[k] = now end
  if on .. tag(now) == here or now == k and on == '' and not (renamed or moving and here == home and @SWITCHED@) then return now end
  if later == 0 then return nil, refusal(k, '') end
  if entry == '' or not select(6, locate(k, true)) then return nil, refusal(k, ', and the plan does not list it as independent') end
  return nil, nil, now, on
end
-- By the length of their names, the commands whose keys are not just the first argument.
local specs = @SPECS@
local function keys(spec, a, size)
  local found = {}
  for first, word, counted, x, y, step in string.gmatch(spec, '([-%d]+),(%a*),(%d),([-%d]+),(%d+),(%d+);') do
    first, x, y = tonumber(first), tonumber(x), tonumber(y)
    if word ~= '' then
      local from, to, by = first, size, 1
      if from < 0 then from, to, by = size + 1 + from, 1, -1 end
      first = nil
      for i = from, to, by do
        if type(a[i]) == 'string' and lower(a[i]) == word then first = i + 1 break end
      end
    end
    if first then
      local last = x >= 0 and first + x or y > 1 and first + math.floor((size + 1 - first) / y) + x or size + 1 + x
      if counted == '1' then
        last = first + y + ((tonumber(a[first + x]) or 0) - 1) * step
        first = first + y
      end
      for i = first, math.min(last, size), step do found[i] = true end
    end
  end
  return found
end
-- A pattern that may match old names finds other keys once those have left the node.
local function pattern(glob)
  local start = match(string.gsub(glob, '\\', ''), '^[^*?[]*')
  for _, old in ipairs({@PREFIXES@}) do
    if sub(old, 1, #start) == start or sub(start, 1, #old) == old then
      note(glob, 0)
      return @SWITCHED@ and refusal(glob, '') or nil
    end
  end
end
local function names(c, reply)
  if type(reply) ~= 'table' then return reply end
  if reply.err then
    for old, new in pairs(live) do
      local from, to = find(reply.err, new, 1, true)
      if from then reply.err = sub(reply.err, 1, from - 1) .. old .. sub(reply.err, to + 1) end
    end
  elseif sub(c, 1, 5) == 'xread' then
    for _, stream in ipairs(reply) do stream[1] = back[stream[1]] or stream[1] end
    if reply.map then
      local map = {}
      for k, entries in pairs(reply.map) do map[back[k] or k] = entries end
      reply.map = map
    end
  elseif find(c, '^b.pop') or find(c, 'mpop$') then
    reply[1] = back[reply[1] or 0] or reply[1]
  end
  return reply
end
@JOURNAL@
local function run(call, later, command, ...)
  local c = lower(tostring(command))
  local list = specs[#c]
  local _, at = find(list or '', ' ' .. c .. '=', 1, true)
  local problem = reroute
  if problem then
  elseif not at and ... ~= nil then
    local k, far, on
    k, problem, far, on = name((...), later)
    if far then
      k, problem = putOff(call == R.call, on, command, far, select(2, ...))
      if k then return k end
    elseif not problem and call == R.call then return call(command, k, select(2, ...))
    elseif not problem then return names(c, call(command, k, select(2, ...))) end
  else
    local a, size = {...}, select('#', ...)
    local spec = at and match(list, '^[^ ]*', at) or ''
    if c == 'publish' or c == 'spublish' then
      published, spec = true, ''
      local channel = tostring(a[1])
      if c == 'spublish' and size == 2 and L[1] and tag(channel) ~= here and (select(5, locate(channel)) or find(@TAGS@, '{' .. tag(channel) .. '}', 1, true)) then
        command, a[1] = 'publish', channel .. @CARRIER@
      end
    elseif c == 'keys' or c == 'scan' then
      local glob = c == 'keys' and a[1] or '*'
      for i = 2, size - 1 do
        if lower(tostring(a[i])) == 'match' then glob = a[i + 1] end
      end
      problem = pattern(tostring(glob))
    elseif sub(c, 1, 4) == 'sort' then
      for i = 2, size do
        if find(tostring(a[i]), '*', 1, true) then problem = problem or pattern(moving and '*' or a[i]) end
      end
    elseif sub(c, 1, 5) == 'flush' then
      problem = 'ERR retag proxy: a script may not flush, since that would delete the keys of retag too'
    end
    for i in pairs(#spec > 1 and keys(spec, a, size) or {}) do
      local k, why = name(a[i], 0)
      if k then back[k] = a[i] end
      a[i], problem = k, problem or why
    end
    if not problem and command == nil then return call() end
    if not problem then return names(c, call(command, unpack(a, 1, size))) end
  end
  if call == R.pcall then return {err = problem} end
  error(problem, 0)
end
redis = setmetatable({call = function(...) return run(R.call, 0, ...) end, pcall = function(...) return run(R.pcall, 0, ...) end}, {__index = R})
server = redis
retag_call = function(...) return run(R.call, 1, ...) end
retag_pcall = function(...) return run(R.pcall, 1, ...) end
retag_finish = function(reply)
  if reroute then return {err = reroute} end
  if not notes and not journal then return reply end
  return {'retag_report', notes or {}, finishJournal(), reply}
end
end
