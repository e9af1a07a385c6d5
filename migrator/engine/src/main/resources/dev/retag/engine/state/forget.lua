-- Removes every key of a job, unless a client is registered that needs the gate.
-- KEYS[3..6]: the gate, the layout, the clients, the dropped clients.
-- ARGV[3]: what the ids start with of proxies that go on by the catalogue.
-- Reply: 1 if removed, else 0. A repeat finds the lock gone with the rest, and does nothing.
local clients = redis.call('HGETALL', KEYS[5])
for i = 1, #clients, 2 do
  if string.sub(clients[i], 1, #ARGV[3]) ~= ARGV[3] then return 0 end
end
redis.call('UNLINK', KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5], KEYS[6])
return 1
