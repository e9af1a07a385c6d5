-- Runs one command on a key of retag's own, behind the fence.
-- KEYS: that key. ARGV[2..]: the command.
-- Reply: 1. As safe to repeat as the command is.
redis.call(unpack(ARGV, 2))
return 1
