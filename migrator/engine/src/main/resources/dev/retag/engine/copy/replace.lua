-- Overwrites or deletes a key, only if it still holds what the sender has just read.
-- KEYS: the key, and its receipt hash if the receipt is to change with it.
-- ARGV[2..3]: the SHA-1 of the payload that was read or "" for absent, and the deadline that was read or 0.
-- ARGV[4..5]: the new payload or "" to delete, and the new deadline or 0.
-- ARGV[6..7]: the receipt's field, and the receipt or "" to remove it.
-- Reply: 1 if written, 0 if the key had changed. A repeat finds it changed, or writes the same again.
local left = redis.call('PTTL', KEYS[1])
if left == -2 or ARGV[2] == '' then
  if left ~= -2 or ARGV[2] ~= '' then return 0 end
else
  local deadline = tonumber(ARGV[3])
  -- PTTL and TIME do not read the clock at the same instant.
  if (left == -1) ~= (deadline == 0) or (left >= 0 and math.abs(now + left - deadline) > 100) then return 0 end
  if redis.sha1hex(redis.call('DUMP', KEYS[1]) or '') ~= ARGV[2] then return 0 end
end
if ARGV[4] == '' then
  redis.call('UNLINK', KEYS[1])
else
  redis.call('RESTORE', KEYS[1], ARGV[5], ARGV[4], 'REPLACE', 'ABSTTL')
end
if KEYS[2] and ARGV[7] == '' then
  redis.call('HDEL', KEYS[2], ARGV[6])
elseif KEYS[2] then
  redis.call('HSET', KEYS[2], ARGV[6], ARGV[7])
end
return 1
