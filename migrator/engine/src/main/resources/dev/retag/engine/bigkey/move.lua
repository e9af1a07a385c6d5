-- Renames a key within its slot, never over another.
-- KEYS: the name it has; the name it gets.
-- Reply: 1 if renamed, 0 if there is no such key, -1 if both names exist. A second run finds no such key.
if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
if redis.call('EXISTS', KEYS[2]) == 1 then return -1 end
redis.call('RENAME', KEYS[1], KEYS[2])
return 1
