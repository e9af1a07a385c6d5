-- Posts, renews or withdraws a request to the following runner.
-- ARGV: the request's id, its text, and for how many milliseconds it stands; 0 withdraws it.
-- Reply: 0 if someone else's request stands, else 1. Safe to repeat.
local standing = redis.call('HMGET', KEYS[1], 'request_id', 'request_until')
if standing[1] and standing[1] ~= ARGV[1] and tonumber(standing[2]) >= now() then return 0 end
if ARGV[3] == '0' then
  redis.call('HDEL', KEYS[1], 'request', 'request_id', 'request_until', 'answer', 'answer_id')
else
  redis.call('HSET', KEYS[1], 'request', ARGV[2], 'request_id', ARGV[1],
    'request_until', string.format('%.0f', now() + ARGV[3]))
end
return 1
