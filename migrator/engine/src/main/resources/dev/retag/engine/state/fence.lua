-- Prelude of every script that writes a copy or a receipt.
-- ARGV[1]: the last moment, by this node's clock, at which the sender is sure to hold the job's lock.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
if now > tonumber(ARGV[1]) then return redis.error_reply('FENCED the write came too late') end

