-- Writes to a shadow.
-- KEYS: the shadow. ARGV[2]: 1 if it must exist. ARGV[3..]: commands on it, each after its number of words.
-- Reply: whether it exists afterwards, or -1 if it was gone, as after an eviction.
-- NOT safe to repeat, and never sent twice: after any fault the shadow is thrown away.
if ARGV[2] == '1' and redis.call('EXISTS', KEYS[1]) == 0 then return -1 end
local at = 3
while at <= #ARGV do
  local last = at + tonumber(ARGV[at])
  redis.call(unpack(ARGV, at + 1, last))
  at = last + 1
end
return redis.call('EXISTS', KEYS[1])
