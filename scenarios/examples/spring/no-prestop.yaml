# Shutdown is graceful, but the listener closes while connections are still routed to it.
chart: chart
set: {sleep: 0}
requests:
  - {name: short, path: /, rate: 20}
expect: {fail: endpoint-removal-race}
