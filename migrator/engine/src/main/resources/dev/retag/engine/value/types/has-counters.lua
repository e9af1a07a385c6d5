-- Tells whether a server counts the entries added to and deleted from a stream, as all do from Redis 7.0 on.
-- KEYS: any key of that server
-- Reply: 1 or 0
-- Safe to run twice: it touches nothing.
return redis.REDIS_VERSION_NUM and 1 or 0
