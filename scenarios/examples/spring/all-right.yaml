# The app warms up before it is ready, leaves Nacos and outwaits the cache, then finishes its requests and work.
chart: chart
set:
  nacos: true
  rabbitmq: true
  startupProbe: true
  liveness: 3
  properties: >-
    --warmup.time=2s --shipping.time=3s --billing.time=3s --payments.time=3s
    --spring.task.execution.pool.core-size=32
  hook: curl -fsS -X POST localhost:8080/deregister; sleep 6
workload: orders
registry: {kind: nacos, url: "http://nacos:8848", service: orders, cacheTime: 5s}
requests:
  - {name: short, path: /prices, rate: 20}
  - {name: long, path: "/slow?ms=4000", rate: 2}
  - {name: order, method: PUT, path: "/orders/{{unique}}", rate: 2}
  - {name: payment, method: PUT, path: "/payments/{{unique}}", rate: 2}
work:
  - {name: orders, started: 'accepted order (\S+)', finished: 'shipped order (\S+)'}
  - {name: billing, started: billing started, finished: billing finished}
  - {name: payments, started: 'charging payment (\S+)', finished: 'charged payment (\S+)'}
expect: pass
