-- Reads an open entry. A claim tells the proxy that wrote it that someone else may send its parts, so that it leaves
-- their markers. The leading LREM lets the claim be made on a node that is out of memory.
-- KEYS: the journal, the entry's commands. ARGV: how its header begins; "claim" or "".
-- Reply: empty if it is not open; else the time, its commands, its header, and the headers before it.
-- Safe to repeat: a claim is one byte.
local earlier = {}
for _, header in ipairs(redis.call('LRANGE', KEYS[1], 0, -1)) do
  if string.sub(header, 1, #ARGV[1]) == ARGV[1] then
    local commands = redis.call('GET', KEYS[2])
    if commands and ARGV[2] == 'claim' then
      redis.call('LREM', KEYS[1], 1, '')
      redis.call('SETRANGE', KEYS[2], 0, 'c')
    end
    return {redis.call('TIME')[1], commands or '', header, earlier}
  end
  earlier[#earlier + 1] = header
end
return {}
