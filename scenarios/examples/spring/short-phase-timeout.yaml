# Spring stops waiting before the longest request ends.
chart: chart
set: {properties: --spring.lifecycle.timeout-per-shutdown-phase=2s}
requests:
  - {name: short, path: /, rate: 20}
  - {name: long, path: "/slow?ms=10000", rate: 2}
expect: {fail: drain-timeout-too-short}
