# The hook and the drain together outlast the grace period, so SIGKILL ends the drain.
chart: chart
set: {grace: 7}
requests:
  - {name: short, path: /, rate: 20}
  - {name: long, path: "/slow?ms=10000", rate: 2}
expect: {fail: grace-too-short}
