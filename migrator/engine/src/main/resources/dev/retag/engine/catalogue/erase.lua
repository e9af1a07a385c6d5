-- Erases a job's entry from one copy of the catalogue, and the copy with its last entry, unless a proxy has run.
-- KEYS: the copy. ARGV: the entry's field.
-- Reply: 1, or 0 if a proxy has run. Safe to repeat.
if redis.call('HGET', KEYS[1], 'proxied') then return 0 end
if redis.call('HDEL', KEYS[1], ARGV[1]) == 1 and redis.call('HLEN', KEYS[1]) <= 2 then redis.call('UNLINK', KEYS[1]) end
return 1
