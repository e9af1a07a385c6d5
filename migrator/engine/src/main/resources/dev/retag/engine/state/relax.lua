-- Sets what the plan relaxes, with no new epoch.
-- KEYS: the gate. ARGV: the rules that the gate must have, then pairs of a field and its value.
-- Reply: 1, or 0 if there is no such gate. Safe to repeat.
redis.call('HDEL', KEYS[1], '')
if redis.call('HGET', KEYS[1], 'plan') ~= ARGV[1] then return 0 end
redis.call('HSET', KEYS[1], unpack(ARGV, 2))
redis.call('PUBLISH', KEYS[1], 'relax')
return 1
