-- Reads a page of a group's pending entries with the time that their idle times count back from.
-- KEYS: the stream
-- ARGV: the group; the first id; how many
-- Reply: {Unix milliseconds, XPENDING's reply}
-- Safe to run twice: it only reads.
local function now()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local before = now()
local page = redis.call('XPENDING', KEYS[1], ARGV[1], ARGV[2], '+', ARGV[3])
-- Before Redis 7.2 the clock runs on inside a script. One entry can be asked for within a millisecond, and it fixes the
-- time for the whole page.
for _, entry in ipairs(page) do
  if entry[3] > 0 then
    for _ = 1, 10 do
      local at = now()
      local again = redis.call('XPENDING', KEYS[1], ARGV[1], entry[1], entry[1], 1)[1]
      if now() == at then
        return {at - again[3] + entry[3], page}
      end
    end
    break
  end
end
return {before, page}
