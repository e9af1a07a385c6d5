-- Takes one key of the workload from one version to the next, if it stands at the expected one.
-- KEYS: the key. ARGV: its kind, the version it should show, the next version (0 to only look).
-- Reply: the version that it showed. Running it twice is safe, as the second run finds the version changed.
local key, kind, expected, version = KEYS[1], ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local odd = version % 2 == 1
local kinds = {}

kinds.counter = {
  show = function() return redis.call('GET', key) end,
  write = function() redis.call('INCR', key) end,
}
-- Exists, with a deadline, only at odd versions.
kinds.token = {
  show = function() return redis.call('PTTL', key) ~= -1 and redis.call('GET', key) end,
  write = function() if odd then redis.call('SET', key, version, 'EX', 86400) else redis.call('DEL', key) end end,
}
kinds.record = {
  show = function() return redis.call('HGET', key, 'version') end,
  write = function() redis.call('HSET', key, 'version', version, 'field' .. version % 5, version) end,
}
kinds.queue = {
  show = function() return redis.call('LINDEX', key, -1) end,
  write = function() if redis.call('RPUSH', key, version) > 8 then redis.call('LPOP', key) end end,
}
-- Odd versions add and deliver an entry. Even ones only acknowledge it, which no change feed reports.
kinds.stream = {
  show = function()
    local last = redis.call('XREVRANGE', key, '+', '-', 'COUNT', 1)[1]
    return last and last[2][2] + 1 - redis.call('XPENDING', key, 'group')[1]
  end,
  write = function()
    if version == 1 then redis.call('XGROUP', 'CREATE', key, 'group', 0, 'MKSTREAM') end
    if odd then
      redis.call('XADD', key, 'MAXLEN', 8, version .. '-0', 'version', version)
      redis.call('XREADGROUP', 'GROUP', 'group', 'consumer', 'STREAMS', key, '>')
    else
      redis.call('XACK', key, 'group', version - 1 .. '-0')
    end
  end,
}

local shown = tonumber(kinds[kind].show() or 0)
if version > 0 and shown == expected then kinds[kind].write() end
return shown
