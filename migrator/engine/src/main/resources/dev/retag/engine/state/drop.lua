-- Drops a client whose lease has run out, unless it has just checked in.
-- KEYS: the clients. ARGV: the client's id, its entry as it has stood.
-- Reply: 1 if dropped, else 0. Safe to repeat.
if redis.call('HGET', KEYS[1], ARGV[1]) ~= ARGV[2] then return 0 end
return redis.call('HDEL', KEYS[1], ARGV[1])
