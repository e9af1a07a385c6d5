-- Defines copy(key, limit), which gives a key's DUMP and its deadline in Unix milliseconds, or 0; nothing if it is
-- missing. It fails if the key takes more than the limit in bytes.
local function copy(key, limit)
  local size = redis.call('MEMORY', 'USAGE', key)
  if size and size > tonumber(limit) then error('RETAG_TOO_LARGE', 0) end
  local left = redis.call('PTTL', key)
  local deadline = left >= 0 and redis.pcall('PEXPIRETIME', key) or 0
  if type(deadline) ~= 'number' then
    local now = redis.call('TIME')
    deadline = now[1] * 1000 + math.floor(now[2] / 1000) + left
  end
  return redis.call('DUMP', key), string.format('%.0f', deadline)
end
