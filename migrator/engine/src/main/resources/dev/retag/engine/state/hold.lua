-- Begins an attempt to switch, and holds the clients unless there are none to hold.
-- KEYS[3]: the gate. KEYS[4]: the hold.
-- ARGV[3..5]: the attempt's id, the slots to hold or "", the hold's length in milliseconds.
-- Reply: 1. NOT safe to repeat, and never sent twice: a client could resume between two holds of one id and still
-- look drained.
redis.call('HSET', KEYS[1], 'attempt', ARGV[3])
if ARGV[4] ~= '' then
  redis.call('SET', KEYS[4], ARGV[3] .. ' ' .. ARGV[4], 'PX', ARGV[5])
  redis.call('PUBLISH', KEYS[3], 'hold')
end
return 1
