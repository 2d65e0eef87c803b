# The full health endpoint includes the broker, so a liveness probe on it restarts a sound app.
chart: chart
set: {rabbitmq: true, startupProbe: true, liveness: 3, livenessPath: /actuator/health}
workload: orders
requests:
  - {name: short, path: /, rate: 20}
steps:
  - outage: {workload: rabbitmq, for: 5s}
expect: {fail: liveness-restart}
