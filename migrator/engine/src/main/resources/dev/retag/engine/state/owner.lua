-- Prelude of the scripts that only the lock's holder may run.
-- ARGV[1]: the lock's field in the state hash. ARGV[2]: the holder's id.
local lock = redis.call('HGET', KEYS[1], ARGV[1])
if not lock or string.sub(lock, 1, #ARGV[2]) ~= ARGV[2] then
  return redis.error_reply('LOCKLOST another runner has the job')
end

