-- Creates keys of one slot that do not exist yet, each with its receipt.
-- KEYS: runs of one receipt hash followed by the keys whose receipts go in it.
-- ARGV[2..]: for each run its number of keys, then for each key its deadline, payload, receipt field and receipt.
-- Reply: the places, from 0, of the keys that already existed. Those are left as they are, so a repeat is safe.
local KEYS, ARGV, try = KEYS, ARGV, redis.pcall
local taken, place, k, a = {}, 0, 1, 2
while k <= #KEYS do
  local hash, count, receipts, n, failure = KEYS[k], tonumber(ARGV[a]), {}, 0, nil
  k, a = k + 1, a + 1
  for _ = 1, count do
    local reply = try('RESTORE', KEYS[k], ARGV[a], ARGV[a + 1], 'ABSTTL')
    if not reply.err then
      receipts[n + 1], receipts[n + 2], n = ARGV[a + 2], ARGV[a + 3], n + 2
    elseif string.find(reply.err, 'BUSYKEY', 1, true) then
      taken[#taken + 1] = place
    else
      failure = reply
      break
    end
    place, k, a = place + 1, k + 1, a + 4
  end
  -- A script is not undone by an error, so what was restored before one still gets its receipt.
  if n > 0 then redis.call('HSET', hash, unpack(receipts)) end
  if failure then return failure end
end
return taken
