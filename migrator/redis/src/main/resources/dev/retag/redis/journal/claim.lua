-- Claims a part for somebody who is not its entry's writer. A claim is deleted together with the part's marker, so the
-- guard can stop an attempt that arrives after the marker has gone. The leading HDEL lets a full node take the claim.
-- KEYS: the markers. ARGV: the claim's field; a value that was never used before.
-- Reply: the claim's value, which is an earlier claimant's if there is one. Safe to repeat.
local claim = redis.call('HGET', KEYS[1], ARGV[1])
if claim then return claim end
redis.call('HDEL', KEYS[1], '')
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
return ARGV[2]
