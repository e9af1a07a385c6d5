-- Keeps a part that can never land. Past the limit it is only counted, in "more".
-- KEYS: the hash of such parts. ARGV: its field, its value, the limit.
-- Reply: 1. Safe to repeat, but for that count.
redis.call('HDEL', KEYS[1], '')
if redis.call('HLEN', KEYS[1]) < tonumber(ARGV[3]) then
  redis.call('HSETNX', KEYS[1], ARGV[1], ARGV[2])
else
  redis.call('HINCRBY', KEYS[1], 'more', 1)
end
return 1
