-- Adds to the operations that get CROSSSLOT, and keeps the 100 that failed last.
-- KEYS: retag:{+errors}:cross-slot. ARGV: how many milliseconds a case is kept, then pairs of a field and its JSON value.
-- Reply: 1, or 0 if the hash is of another version.
-- A repeat counts its errors twice, and does no other harm. The leading HDEL lets it run on a node that is out of memory.
redis.call('HDEL', KEYS[1], '')
if (redis.call('HGET', KEYS[1], 'version') or '1') ~= '1' then return 0 end
redis.call('HSET', KEYS[1], 'version', 1)
local function read(value)
  local ok, case = pcall(cjson.decode, value)
  if ok and type(case) == 'table' and tonumber(case.errors) and tonumber(case.first) and tonumber(case.last) then return case end
  return {errors = 0, first = 0, last = 0}
end
for i = 2, #ARGV, 2 do
  local new, old = read(ARGV[i + 1]), read(redis.call('HGET', KEYS[1], ARGV[i]) or '')
  if old.errors ~= 0 and old.last > new.last - ARGV[1] then
    new.errors, new.first, new.last = new.errors + old.errors, math.min(new.first, old.first), math.max(new.last, old.last)
  end
  redis.call('HSET', KEYS[1], ARGV[i], cjson.encode(new))
end
if redis.call('HLEN', KEYS[1]) > 101 then
  local all, cases = redis.call('HGETALL', KEYS[1]), {}
  for i = 1, #all, 2 do
    if all[i] ~= 'version' then cases[#cases + 1] = {all[i], tonumber(read(all[i + 1]).last)} end
  end
  table.sort(cases, function(a, b) return a[2] > b[2] end)
  for i = 101, #cases do redis.call('HDEL', KEYS[1], cases[i][1]) end
end
-- The proxy's user need not have this right: readers leave out what is old.
redis.pcall('PEXPIRE', KEYS[1], ARGV[1])
return 1
