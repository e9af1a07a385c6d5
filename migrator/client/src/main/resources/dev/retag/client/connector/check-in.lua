-- KEYS: clients, gate, hold. ARGV: client id, "<beat> <id of the hold drained for, or ->".
-- Reply: the gate's fields and values, then the hold or ''. Running it twice writes the same entry twice.
local reply = redis.call('HGETALL', KEYS[2])
if #reply > 0 then
  -- Deletes nothing, but a script that has called a write command may go on when the node is out of memory.
  redis.call('HDEL', KEYS[1], '')
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
end
reply[#reply + 1] = redis.call('GET', KEYS[3]) or ''
return reply
