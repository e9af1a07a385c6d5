-- Overwrites or deletes a key, only if it still holds what the sender has just read.
-- KEYS: the key, and its receipt hash if the receipt is to change with it.
-- ARGV[2..4]: the command that read the key, GET or DUMP, or "" for absent; the SHA-1 of its reply; the deadline or 0.
-- ARGV[5..7]: the command that read the new value, or "" to delete; its reply; the new deadline or 0.
-- ARGV[8..9]: the receipt's field, and the receipt or "" to remove it.
-- Reply: 1 if written, 0 if the key had changed. A repeat finds it changed, or writes the same again.
local left = redis.call('PTTL', KEYS[1])
if left == -2 or ARGV[2] == '' then
  if left ~= -2 or ARGV[2] ~= '' then return 0 end
else
  local deadline = tonumber(ARGV[4])
  -- PTTL and TIME do not read the clock at the same instant.
  if (left == -1) ~= (deadline == 0) or (left >= 0 and math.abs(now + left - deadline) > 100) then return 0 end
  if ARGV[2] == 'GET' and redis.call('TYPE', KEYS[1]).ok ~= 'string' then return 0 end
  if redis.sha1hex(redis.call(ARGV[2], KEYS[1]) or '') ~= ARGV[3] then return 0 end
end
if ARGV[5] == '' then
  redis.call('UNLINK', KEYS[1])
elseif ARGV[5] == 'DUMP' then
  redis.call('RESTORE', KEYS[1], ARGV[7], ARGV[6], 'REPLACE', 'ABSTTL')
elseif ARGV[7] == '0' then
  redis.call('SET', KEYS[1], ARGV[6])
else
  redis.call('SET', KEYS[1], ARGV[6], 'PXAT', ARGV[7])
end
if KEYS[2] and ARGV[9] == '' then
  redis.call('HDEL', KEYS[2], ARGV[8])
elseif KEYS[2] then
  redis.call('HSET', KEYS[2], ARGV[8], ARGV[9])
end
return 1
