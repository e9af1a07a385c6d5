-- Adds one chunk to a big key's temporary copy.
-- KEYS: the temporary key. ARGV[2..]: a command on it, or JOIN, which turns a list into the string that it spells.
-- Reply: 1. NOT safe to repeat, and never sent twice: after any fault the copy starts again from nothing.
if ARGV[2] == 'JOIN' then
  redis.call('SET', KEYS[1], table.concat(redis.call('LRANGE', KEYS[1], 0, -1)))
else
  redis.call(unpack(ARGV, 2))
end
return 1
