# The app leaves Nacos in DisposableBean.destroy, which runs after the server has stopped.
chart: chart
set: {nacos: true}
workload: orders
registry: {kind: nacos, url: "http://nacos:8848", service: orders, cacheTime: 5s}
requests:
  - {name: short, path: /, rate: 20}
  - {name: long, path: "/slow?ms=6000", rate: 2}
expect: {fail: registry-removed-late}
