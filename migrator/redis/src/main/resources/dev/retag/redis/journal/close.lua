-- Removes an entry whose parts have all landed.
-- KEYS: the journal, the entry's commands. ARGV: its header.
-- Reply: 1 if it was open and nobody had claimed it, else 0. Safe to repeat.
local open = redis.call('LREM', KEYS[1], 1, ARGV[1]) == 1 and redis.call('GETRANGE', KEYS[2], 0, 0) == 'o'
redis.call('UNLINK', KEYS[2])
return open and 1 or 0
