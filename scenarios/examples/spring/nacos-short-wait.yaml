# The hook leaves Nacos, but does not outwait the callers' cache.
chart: chart
set:
  nacos: true
  hook: curl -fsS -X POST localhost:8080/deregister; sleep 2
workload: orders
registry: {kind: nacos, url: "http://nacos:8848", service: orders, cacheTime: 5s}
requests:
  - {name: short, path: /, rate: 20}
expect: {fail: stale-route}
