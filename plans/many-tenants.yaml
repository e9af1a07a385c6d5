# A placeholder inside the tag covers every tenant, on whichever node it lives.
#
#   {tenant:7}:order:77:items  ->  {tenant:7:order:77}:items
job: all-tenants

# This tenant's reports read many orders in one transaction, so it stays whole.
keep:
  - "{tenant:internal}:<rest*>"

rules:
  - from: "{tenant:<tenant>}:order:<id>:<rest*>"
    to:   "{tenant:<tenant>:order:<id>}:<rest>"
