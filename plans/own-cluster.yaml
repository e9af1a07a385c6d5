# Move the largest tenant to a cluster of its own:
#
#   retag migrate plans/own-cluster.yaml --url redis://shared:6379 --target-url redis://dedicated:6379
#
# With --target-url, "to" may equal "from". A tag is one slot on any cluster, so the orders are split on the way.
job: tenant-42-out

rules:
  - from: "{tenant:42}:order:<id>:<rest*>"
    to:   "{tenant:42:order:<id>}:<rest>"

  # Everything else moves under its present name.
  - from: "{tenant:42}:<rest*>"
    to:   "{tenant:42}:<rest>"
