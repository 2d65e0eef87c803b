# A liveness probe, with no startup probe, restarts the JVM before it listens.
chart: chart
set: {liveness: 1, grace: 5}
requests:
  - {name: short, path: /, rate: 20}
expect: {fail: liveness-restart}
