-- Reads the operands of one tag, in one instant. It follows copy.lua.
-- KEYS: the operands. ARGV: the limit in bytes.
-- Reply: for each, its DUMP or "", and its deadline. It changes nothing.
local copies = {}
for i, key in ipairs(KEYS) do
  local dump, deadline = copy(key, ARGV[1])
  copies[2 * i - 1], copies[2 * i] = dump or '', deadline
end
return copies
