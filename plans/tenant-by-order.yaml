# One tenant has outgrown its slot. Give each order a tag of its own, so that an order's keys still share a slot and
# can be used in one MULTI or script.
#
#   {tenant:42}:order:77:items  ->  {tenant:42:order:77}:items
job: tenant-42

# Tried before the rules. The second rule would otherwise take this counter for an order called "sequence".
keep:
  - "{tenant:42}:order:sequence"

rules:
  - from: "{tenant:42}:order:<id>:<rest*>"
    to:   "{tenant:42:order:<id>}:<rest>"

  # <id> never spans a colon, so the order's own key needs a rule too. It gets the same tag as the rest.
  - from: "{tenant:42}:order:<id>"
    to:   "{tenant:42:order:<id>}"
