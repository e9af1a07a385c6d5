-- Puts a finished big copy in a key's place, or deletes the key. Sent in a transaction that WATCHes the key.
-- KEYS[1]: the key. KEYS[3]: a scratch name. KEYS[4]: the temporary key, or the key again to delete it.
-- ARGV[4]: the deadline or 0.
-- Reply: 1 if done, 0 if the temporary key is gone. Never sent twice: the WATCH ends with its connection.
if KEYS[4] ~= KEYS[1] and redis.call('EXISTS', KEYS[4]) == 0 then return 0 end
-- RENAME over it would free the old value while every client waits.
discard(KEYS[1], KEYS[3])
if KEYS[4] ~= KEYS[1] then
  redis.call('RENAME', KEYS[4], KEYS[1])
  if ARGV[4] ~= '0' then redis.call('PEXPIREAT', KEYS[1], ARGV[4]) end
end
record()
return 1
