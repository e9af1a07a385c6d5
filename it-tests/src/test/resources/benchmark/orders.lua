-- Fills the oversized tag with four small keys an order, one of them expiring.
-- KEYS: any key of the tag. ARGV: the first order, and the one after the last.
local fields = {}
for field = 0, 9 do
  fields[#fields + 1] = 'field' .. field
  fields[#fields + 1] = 'value' .. field
end
for order = tonumber(ARGV[1]), ARGV[2] - 1 do
  local name = '{tenant:42}:order:' .. order
  local noise = redis.sha1hex(name)
  redis.call('HSET', name .. ':head', 'id', order, unpack(fields))
  redis.call('RPUSH', name .. ':items', order, order + 1, order + 2, order + 3, order + 4)
  redis.call('ZADD', name .. ':bids', 1.5, 'a', order, 'b')
  redis.call('SET', name .. ':note', noise .. redis.sha1hex(noise) .. string.sub(string.reverse(noise), 1, 20), 'EX', 86400)
end
