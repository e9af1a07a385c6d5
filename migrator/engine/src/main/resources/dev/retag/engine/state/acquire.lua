-- Takes the lock if every runner's entry is as the caller last saw it.
-- ARGV: the lock's field, the caller's id, its description, and as JSON the entries that have lapsed
--       {field: entry} and the kind of runner that may work beside the caller ("/N" for shards, else "").
-- Reply: 1 if taken, else 0. Safe to repeat: the caller's own entry is never in the way.
local lapsed = cjson.decode(ARGV[4])
local fields = redis.call('HGETALL', KEYS[1])
local stale = {}
for i = 1, #fields, 2 do
  local field, entry = fields[i], fields[i + 1]
  local beside = ARGV[5] ~= '' and field ~= ARGV[1] and string.sub(field, -#ARGV[5]) == ARGV[5]
  if string.sub(field, 1, 7) == 'runner:' and not beside and string.sub(entry, 1, #ARGV[2]) ~= ARGV[2] then
    if lapsed[field] ~= entry then return 0 end
    stale[#stale + 1] = field
  end
end
redis.call('HSET', KEYS[1], ARGV[1], string.format('%s %.0f %s', ARGV[2], now(), ARGV[3]))
for _, field in ipairs(stale) do
  if field ~= ARGV[1] then redis.call('HDEL', KEYS[1], field) end
end
return 1
