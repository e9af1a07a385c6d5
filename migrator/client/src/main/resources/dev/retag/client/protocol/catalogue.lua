-- Merges fields into one copy of the catalogue.
-- KEYS: the copy. ARGV: pairs of a field and its value, which starts with a number.
-- Reply: 1, or 0 if the copy is of another version.
-- Safe to repeat, and in any order: each field keeps the value with the highest number. The leading HDEL lets it run on
-- a node that is out of memory.
redis.call('HDEL', KEYS[1], '')
if (redis.call('HGET', KEYS[1], 'version') or '1') ~= '1' then return 0 end
for i = 1, #ARGV, 2 do
  local stored = redis.call('HGET', KEYS[1], ARGV[i]) or '-1'
  if tonumber(string.match(ARGV[i + 1], '^%d+')) > tonumber(string.match(stored, '^-?%d+') or '-1') then
    local stamp = redis.sha1hex((redis.call('HGET', KEYS[1], 'stamp') or '') .. ARGV[i] .. ARGV[i + 1])
    redis.call('HSET', KEYS[1], 'version', 1, 'stamp', stamp, ARGV[i], ARGV[i + 1])
  end
end
return 1
