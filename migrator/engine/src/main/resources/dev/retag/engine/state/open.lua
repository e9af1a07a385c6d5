-- Starts a job: stores the layout of its receipts, and creates the gate or gives it new rules.
-- KEYS[3]: the gate. KEYS[4]: the layout.
-- ARGV[3..8]: the change, the plan, the target's URL or "", the clients' lease, the layout, the last epoch
--             of an earlier gate of this name.
-- Reply: 1. Safe to repeat: the epoch rises only if the plan or the target differs.
local change = checked(ARGV[3])
local gate = redis.call('HMGET', KEYS[3], 'plan', 'target')
if not gate[1] then
  redis.call('HSET', KEYS[3], 'version', 1, 'epoch', ARGV[8], 'durable', 0, 'switched', '', 'lease_ms', ARGV[6])
end
if gate[1] ~= ARGV[4] or (gate[2] or '') ~= ARGV[5] then
  redis.call('HSET', KEYS[3], 'plan', ARGV[4])
  if ARGV[5] == '' then redis.call('HDEL', KEYS[3], 'target') else redis.call('HSET', KEYS[3], 'target', ARGV[5]) end
  local epoch = redis.call('HINCRBY', KEYS[3], 'epoch', 1)
  if gate[1] and gate[1] ~= ARGV[4] then redis.call('HSET', KEYS[3], 'plan_epoch', epoch) end
  redis.call('PUBLISH', KEYS[3], 'plan')
end
redis.call('SET', KEYS[4], ARGV[7])
apply(change)
return 1
