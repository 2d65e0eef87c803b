# With await-termination and no period, Spring does not wait for the executor's tasks.
chart: chart
set:
  properties: >-
    --shipping.time=6s --spring.task.execution.pool.core-size=32
    --spring.task.execution.shutdown.await-termination=true
requests:
  - {name: short, path: /, rate: 20}
  - {name: order, method: PUT, path: "/orders/{{unique}}", rate: 1}
work:
  - {name: orders, started: 'accepted order (\S+)', finished: 'shipped order (\S+)', settle: 15s}
expect: {fail: background-work-lost}
