-- Ends an attempt: it can no longer commit, and its clients go on.
-- KEYS[3]: the gate. KEYS[4]: the hold.
-- ARGV: the attempt's id.
-- Reply: 1. Safe to repeat, and without the lock: it touches only what bears this id.
if redis.call('HGET', KEYS[1], 'attempt') == ARGV[1] then redis.call('HDEL', KEYS[1], 'attempt') end
if string.sub(redis.call('GET', KEYS[4]) or '', 1, #ARGV[1]) == ARGV[1] then redis.call('UNLINK', KEYS[4]) end
redis.call('PUBLISH', KEYS[3], 'release')
return 1
