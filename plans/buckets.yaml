# Spread a tenant's events over 64 tags instead of one tag each. The application can still read many events with few
# MGETs: one for each bucket.
#
#   {tenant:42}:event:1001  ->  {tenant:42:events:BUCKET}:event:1001
#
# <id%64> is CRC16 of the id's text, modulo 64. It is not the id's own value modulo 64.
job: tenant-42-events

rules:
  - from: "{tenant:42}:event:<id>"
    to:   "{tenant:42:events:<id%64>}:event:<id>"
