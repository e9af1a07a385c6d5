-- Reads an open entry.
-- KEYS: the journal, the entry's commands. ARGV: how its header begins.
-- Reply: empty if it is not open; else the time, its commands, its header, and the headers before it. It changes nothing.
local earlier = {}
for _, header in ipairs(redis.call('LRANGE', KEYS[1], 0, -1)) do
  if string.sub(header, 1, #ARGV[1]) == ARGV[1] then
    return {redis.call('TIME')[1], redis.call('GET', KEYS[2]) or '', header, earlier}
  end
  earlier[#earlier + 1] = header
end
return {}
