-- Deletes old names of one slot, and marks the slot. Sent in a transaction that WATCHes them.
-- KEYS[1]: a scratch name. KEYS[3..]: the keys. ARGV[4]: 1 if the node raises no `del` events.
-- Reply: how many existed. Never sent twice: the WATCH ends with its transaction.
local deleted = 0
if ARGV[4] == '1' and #KEYS > 2 then
  deleted = redis.call('UNLINK', unpack(KEYS, 3))
else
  for i = 3, #KEYS do
    if discard(KEYS[i], KEYS[1]) then deleted = deleted + 1 end
  end
end
if deleted > 0 then record() end
return deleted
