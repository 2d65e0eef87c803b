# The shutdown endpoint closes the listener while connections are still routed to it.
chart: chart
set:
  properties: --management.endpoint.shutdown.access=unrestricted
  hook: curl -fsS -X POST localhost:8080/actuator/shutdown
requests:
  - {name: short, path: /, rate: 20}
  - {name: long, path: "/slow?ms=6000", rate: 2}
expect: {fail: endpoint-removal-race}
