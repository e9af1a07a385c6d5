-- Reads a list's length and some ranges of it in one instant, and leaves a marker at that instant in MONITOR's output.
-- KEYS: the list
-- ARGV: the marker; then the first and last index of each range
-- Reply: the length, then each range
-- It only reads, but each run leaves a marker, so it is never sent twice.
redis.call('PING', ARGV[1])
local reply = {redis.call('LLEN', KEYS[1])}
for i = 2, #ARGV, 2 do
  reply[#reply + 1] = redis.call('LRANGE', KEYS[1], ARGV[i], ARGV[i + 1])
end
return reply
