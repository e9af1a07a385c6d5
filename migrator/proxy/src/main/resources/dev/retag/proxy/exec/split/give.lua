-- Takes something from keys of the main tag, and journals its arrival in another. It follows copy.lua and journal.lua.
-- KEYS: the journal, the entry's commands, a scratch name, and the keys that give.
-- ARGV: the entry; what to do; the destination after its cluster's letter; a scratch name beside it; the limit in bytes.
--   "rename"
--   "lmove" POP PUSH TYPE, and "smove" MEMBER "" TYPE, with the destination's type
--   "operands" COMMANDS: the keys are copied to the scratch name and their number, and these commands follow
-- Reply: the command's own, and the journal. Not safe to repeat: it is the client's command.
local what, far, scratch, limit, source = ARGV[2], ARGV[3], ARGV[4], ARGV[5], KEYS[4]
local destination, reply = string.sub(far, 2), {ok = 'OK'}
if what == 'operands' then
  local copies = {}
  for i = 4, #KEYS do copies[i] = {copy(KEYS[i], limit)} end
  for i = 4, #KEYS do
    if copies[i][1] then append(true, far, {'RESTORE', scratch .. (i - 4), copies[i][2], copies[i][1], 'REPLACE', 'ABSTTL'}) end
  end
  appendText(far, ARGV[6])
elseif what == 'rename' then
  local dump, deadline = copy(source, limit)
  if not dump then return {err = 'ERR no such key'} end
  append(true, far, {'RESTORE', scratch, '0', dump, 'REPLACE'})
  append(true, far, {'RENAME', scratch, destination})
  if deadline ~= '0' then append(true, far, {'PEXPIREAT', destination, deadline}) end
  -- By way of a RENAME, so that subscribers hear rename_from and no del.
  redis.call('RENAME', source, KEYS[3])
  redis.call('UNLINK', KEYS[3])
else
  local kind, found = what == 'lmove' and 'list' or 'set', redis.call('TYPE', source).ok
  if found == 'none' then return {what == 'smove' and 0, {}} end
  if found ~= kind or ARGV[8] ~= kind and ARGV[8] ~= 'none' then
    return {err = 'WRONGTYPE Operation against a key holding the wrong kind of value'}
  end
  -- The journal comes first: on a node that is out of memory it fails before anything is taken.
  if what == 'lmove' then
    reply = redis.call('LINDEX', source, ARGV[6] == 'LPOP' and 0 or -1)
    append(true, far, {ARGV[7], destination, reply})
    redis.call(ARGV[6], source)
  else
    reply = redis.call('SISMEMBER', source, ARGV[6])
    if reply == 1 then append(true, far, {'SADD', destination, ARGV[6]}) redis.call('SREM', source, ARGV[6]) end
  end
end
return {reply, finishJournal()}
