-- Notes that an epoch has reached the replicas.
-- KEYS: the gate. ARGV: the epoch.
-- Reply: 1. Safe to repeat: the mark only rises, and never past the epoch.
redis.call('HDEL', KEYS[1], '')
local gate = redis.call('HMGET', KEYS[1], 'epoch', 'durable')
if gate[1] == ARGV[1] and tonumber(gate[2]) < tonumber(ARGV[1]) then redis.call('HSET', KEYS[1], 'durable', ARGV[1]) end
return 1
