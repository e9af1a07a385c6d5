# Keys that are only ever used one at a time need no tag. Without braces the whole name is hashed, which spreads them
# best. Check that no command uses two of them: retag plan plans/drop-the-tag.yaml --traffic 30s
#
#   {tenant:42}:session:9f3c  ->  tenant:42:session:9f3c
job: tenant-42-sessions

rules:
  - from: "{tenant:42}:session:<rest*>"
    to:   "tenant:42:session:<rest>"
