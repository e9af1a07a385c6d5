-- Removes an entry whose parts have all landed.
-- KEYS: the journal, the entry's commands. ARGV: its header.
-- Reply: a number of no interest. Safe to repeat.
redis.call('LREM', KEYS[1], 1, ARGV[1])
return redis.call('UNLINK', KEYS[2])
