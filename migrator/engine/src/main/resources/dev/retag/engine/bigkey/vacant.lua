-- Prelude that lets promote.lua go on only while the key is absent. It stands in for the WATCH.
if redis.call('EXISTS', KEYS[1]) == 1 then return 0 end

