-- Renews the lock, with the holder's progress.
-- ARGV[3]: the holder's description.
-- Reply: the state hash. Safe to repeat: it is one more renewal.
redis.call('HSET', KEYS[1], ARGV[1], string.format('%s %.0f %s', ARGV[2], now(), ARGV[3]))
return redis.call('HGETALL', KEYS[1])
