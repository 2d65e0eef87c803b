# The warm-up runs in the background, so readiness does not wait for it.
chart: chart
set: {properties: --warmup.time=4s --warmup.background=true}
requests:
  - {name: short, path: /prices, rate: 20}
expect: {fail: ready-too-early}
