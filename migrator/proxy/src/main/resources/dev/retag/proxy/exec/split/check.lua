-- Runs between the WATCH of a scratch name and an operation's main transaction. If the user may not run the other parts,
-- it touches that name, which stops the transaction. It follows rights.lua.
-- KEYS: the scratch name. ARGV: the checks.
-- Reply: the time in Unix seconds, or the NOPERM error. It leaves nothing behind.
local refusal = denied(ARGV[1])
if not refusal then return redis.call('TIME')[1] end
redis.call('UNLINK', KEYS[1])
redis.call('SET', KEYS[1], 1)
redis.call('UNLINK', KEYS[1])
return {err = refusal}
