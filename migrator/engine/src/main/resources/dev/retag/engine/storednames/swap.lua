-- Replaces elements, each only if it still is what the sender read. Scores, positions and deadlines stay.
-- KEYS: holders in one slot; one may stand several times.
-- ARGV[2..]: for each key its type, a number of edits, and that many of
--   string: value, new value        list: index, element, new element
--   set, zset: member, new member   hash: field, new field, value, new value ("" where it does not change)
-- Reply: a letter for each edit: w if written, c if the element had changed, d if the new member or field is there
-- already. Safe to repeat: a repeat finds the elements changed.
local ARGV, outcome, noted, at = ARGV, {}, 0, 2
local function note(letter)
  noted = noted + 1
  outcome[noted] = letter
end
local function run(command, key, words) if #words > 0 then return redis.call(command, key, unpack(words)) end end
local function column(count, width, offset)
  local words = {}
  for i = 1, count do words[i] = ARGV[at + (i - 1) * width + offset] end
  return words
end
local swap = {}

function swap.string(key)
  if redis.call('GET', key) ~= ARGV[at] then return note('c') end
  redis.call('SET', key, ARGV[at + 1], 'KEEPTTL')
  note('w')
end

function swap.list(key, count)
  local length = redis.call('LLEN', key)
  local first, last = tonumber(ARGV[at]), tonumber(ARGV[at + 3 * (count - 1)])
  local range = redis.call('LRANGE', key, first, last)
  for i = at, at + 3 * (count - 1), 3 do
    local index = tonumber(ARGV[i])
    if range[index - first + 1] == ARGV[i + 1] then
      -- Redis 6.2 walks from the nearer end only if the index counts from there.
      redis.call('LSET', key, 2 * index > length and string.format('%d', index - length) or ARGV[i], ARGV[i + 2])
      note('w')
    else
      note('c')
    end
  end
end

-- Additions come before removals, so that the key never empties and loses its deadline.
local function members(key, count, read, add, remove)
  local old, new = column(count, 2, 0), column(count, 2, 1)
  local had, has = run(read, key, old), run(read, key, new)
  local added, removed, seen = {}, {}, {}
  for i = 1, count do
    if not had[i] or had[i] == 0 then
      note('c')
    elseif (has[i] and has[i] ~= 0) or seen[new[i]] then
      note('d')
    else
      if add == 'ZADD' then added[#added + 1] = had[i] end
      added[#added + 1], removed[#removed + 1] = new[i], old[i]
      seen[new[i]] = true
      note('w')
    end
  end
  run(add, key, added)
  run(remove, key, removed)
end

function swap.set(key, count) members(key, count, 'SMISMEMBER', 'SADD', 'SREM') end

function swap.zset(key, count) members(key, count, 'ZMSCORE', 'ZADD', 'ZREM') end

-- HSET clears a field's deadline, on the servers that have them.
local fieldsExpire = true
local function deadlines(key, fields)
  local reply = fieldsExpire and redis.pcall('HPEXPIRETIME', key, 'FIELDS', #fields, unpack(fields)) or {}
  if not reply.err then return reply end
  if not string.find(reply.err, 'Unknown') then error(reply.err) end
  fieldsExpire = false
  return {}
end

function swap.hash(key, count)
  local fields = column(count, 4, 0)
  local values, due = run('HMGET', key, fields), deadlines(key, fields)
  local wanted, added, removed, expiring, seen = {}, {}, {}, {}, {}
  for i = at + 1, at + 4 * count, 4 do
    if ARGV[i] ~= '' then wanted[#wanted + 1] = ARGV[i] end
  end
  for i, value in ipairs(run('HMGET', key, wanted) or {}) do seen[wanted[i]] = value and true end
  for i = 1, count do
    local field, value, newValue = ARGV[at + 4 * i - 3], ARGV[at + 4 * i - 2], ARGV[at + 4 * i - 1]
    local renamed = field ~= ''
    if values[i] ~= value or due[i] == -2 then
      note('c')
    elseif renamed and seen[field] then
      note('d')
    else
      if renamed then removed[#removed + 1] = fields[i] else field = fields[i] end
      added[#added + 1] = field
      added[#added + 1] = newValue == '' and value or newValue
      if due[i] and due[i] > 0 then expiring[field] = string.format('%.0f', due[i]) end
      seen[field] = true
      note('w')
    end
  end
  run('HSET', key, added)
  run('HDEL', key, removed)
  for field, deadline in pairs(expiring) do redis.call('HPEXPIREAT', key, deadline, 'FIELDS', 1, field) end
end

local widths = {string = 2, list = 3, set = 2, zset = 2, hash = 4}
for _, key in ipairs(KEYS) do
  local kind, count = ARGV[at], tonumber(ARGV[at + 1])
  at = at + 2
  if redis.call('TYPE', key).ok == kind then swap[kind](key, count) else note(string.rep('c', count)) end
  at = at + count * widths[kind]
end
return table.concat(outcome)
