# The consumer acknowledges a message before it works, so the broker does not deliver a cut one again.
chart: chart
set:
  rabbitmq: true
  properties: --payments.time=12s --payments.acknowledge-first=true
workload: orders
requests:
  - {name: short, path: /, rate: 20}
  - {name: payment, method: PUT, path: "/payments/{{unique}}", rate: 1}
work:
  - {name: payments, started: 'charging payment (\S+)', finished: 'charged payment (\S+)', settle: 25s}
expect: {fail: background-work-lost}
