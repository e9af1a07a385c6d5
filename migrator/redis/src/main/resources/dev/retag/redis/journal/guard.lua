-- Runs between the WATCH of a slot's markers and the transaction that lands a part there. To stop that transaction it
-- touches the markers. The leading HDEL lets it do so on a node that is out of memory.
-- KEYS: the markers. ARGV: the entry's id; the deadline in Unix seconds; the sender's claim, or "" for the entry's
-- writer; the entries that must land first.
-- Reply: "go", "landed", "unclaimed", "late" or "early". Safe to repeat: it leaves the markers as they were.
local verdict = 'go'
for i = 4, #ARGV do
  if redis.call('HEXISTS', KEYS[1], ARGV[i]) == 0 then verdict = 'early' end
end
if tonumber(redis.call('TIME')[1]) > tonumber(ARGV[2]) then verdict = 'late' end
if ARGV[3] ~= '' and redis.call('HGET', KEYS[1], 'claim ' .. ARGV[1]) ~= ARGV[3] then verdict = 'unclaimed' end
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 1 then verdict = 'landed' end
if verdict ~= 'go' then
  redis.call('HDEL', KEYS[1], '')
  redis.call('HSET', KEYS[1], '', 1)
  redis.call('HDEL', KEYS[1], '')
end
return verdict
