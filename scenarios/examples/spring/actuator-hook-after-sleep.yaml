# With a sleep before it, the shutdown endpoint does no harm.
chart: chart
set:
  properties: --management.endpoint.shutdown.access=unrestricted
  hook: sleep 3; curl -fsS -X POST localhost:8080/actuator/shutdown
requests:
  - {name: short, path: /, rate: 20}
  - {name: long, path: "/slow?ms=6000", rate: 2}
expect: pass
