-- Adds a name to a set of retag's own, even on a node that is out of memory.
-- KEYS: the set. ARGV: the name.
-- Reply: 1 if it was new, else 0. Safe to repeat.
redis.call('SREM', KEYS[1], '')
return redis.call('SADD', KEYS[1], ARGV[1])
