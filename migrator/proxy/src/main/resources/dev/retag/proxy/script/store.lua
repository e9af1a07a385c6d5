-- Keeps a script's text, and drops others at random while the hash is over its limit.
-- KEYS: the hash, of version 1: each SHA to its text, and "bytes" to their total.
-- ARGV: the SHA, the text, the limit in bytes.
-- Reply: 1, or 0 if the hash is of another version. Safe to repeat: a SHA has one field.
if (redis.call('HGET', KEYS[1], 'version') or '1') ~= '1' then return 0 end
if redis.call('HSETNX', KEYS[1], ARGV[1], ARGV[2]) == 0 then return 1 end
redis.call('HSET', KEYS[1], 'version', 1)
local bytes = redis.call('HINCRBY', KEYS[1], 'bytes', #ARGV[2] + 100)
for _ = 1, 1000 do
  if bytes <= tonumber(ARGV[3]) then break end
  local sha = redis.call('HRANDFIELD', KEYS[1])
  if #sha == 40 and sha ~= ARGV[1] then
    bytes = redis.call('HINCRBY', KEYS[1], 'bytes', -100 - redis.call('HSTRLEN', KEYS[1], sha))
    redis.call('HDEL', KEYS[1], sha)
  end
end
return 1
