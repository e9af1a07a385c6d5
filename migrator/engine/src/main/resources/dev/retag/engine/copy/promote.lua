-- Puts a finished big copy in a key's place, or deletes the key. Sent in a transaction that WATCHes the key.
-- KEYS: the key; the temporary key, or the key again to delete it; the receipt hash, if the receipt changes with it.
-- ARGV[2..4]: the deadline or 0, the receipt's field, and the receipt or "" to remove it.
-- Reply: 1 if done, 0 if the temporary key is gone. Never sent twice: the WATCH ends with its connection.
if KEYS[2] ~= KEYS[1] and redis.call('EXISTS', KEYS[2]) == 0 then return 0 end
-- RENAME would free the old value while every client waits.
redis.call('UNLINK', KEYS[1])
if KEYS[2] ~= KEYS[1] then
  redis.call('RENAME', KEYS[2], KEYS[1])
  if ARGV[2] ~= '0' then redis.call('PEXPIREAT', KEYS[1], ARGV[2]) end
end
if KEYS[3] and ARGV[4] == '' then
  redis.call('HDEL', KEYS[3], ARGV[3])
elseif KEYS[3] then
  redis.call('HSET', KEYS[3], ARGV[3], ARGV[4])
end
return 1
