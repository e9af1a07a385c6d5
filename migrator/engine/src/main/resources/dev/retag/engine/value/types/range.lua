-- Reads a page of a list or a stream in small steps, and stops once it is full. One LRANGE or XRANGE cannot be bounded
-- in bytes, and large elements tend to stand together.
-- KEYS: the key
-- ARGV: LRANGE or XRANGE; the first index or id; elements a step; most elements; most bytes
-- Reply: the elements, as that command gives them
-- Safe to run twice: it only reads.
local command, from = ARGV[1], ARGV[2]
local step, most, room = tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local page = {}
repeat
  local part
  if command == 'LRANGE' then
    part = redis.call('LRANGE', KEYS[1], from + #page, from + #page + step - 1)
    for _, element in ipairs(part) do
      room = room - #element
      page[#page + 1] = element
    end
  else
    part = redis.call('XRANGE', KEYS[1], from, '+', 'COUNT', step)
    for _, entry in ipairs(part) do
      for _, word in ipairs(entry[2]) do
        room = room - #word - 16
      end
      page[#page + 1] = entry
      from = '(' .. entry[1]
    end
  end
until #part < step or #page >= most or room <= 0 or from == '(18446744073709551615-18446744073709551615'
return page
