# The server stops at once, and cuts the requests that it has accepted.
chart: chart
set: {properties: --server.shutdown=immediate}
requests:
  - {name: short, path: /, rate: 20}
  - {name: long, path: "/slow?ms=6000", rate: 2}
expect: {fail: exit-without-drain}
