-- The body of the prelude's locate() where there are several jobs. As JobIndex.java does, it looks only at those whose
-- anchor stands in the name k. Jobs that differ only in their tag share one form of the rules, in which s is the anchor
-- without its closing brace, and e is the same as a Lua pattern. LuaRules.java fills in the words between @ signs.
local done, job, form, anchor, p, b = -1
local function T(j, f, text)
  if j > done and (not job or j < job) and sub(k, p, p + #text - 1) == text then job, form, anchor = j, f, text end
end
repeat
  job, p = nil, 1
  @UNANCHORED@
  p = find(k, '{', 1, true)
  while p do
    @TREE@
    p = find(k, '{', p + 1, true)
  end
  if job then
    done = job
    local s = match(anchor, '^[^}]*')
    local e = string.gsub(s, '[%^$()%%.%[%]*+%-?]', '%%%0')
    @FORMS@
  end
until not job
