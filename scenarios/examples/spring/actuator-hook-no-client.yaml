# The hook names a program that the image does not have.
chart: chart
set:
  properties: --management.endpoint.shutdown.access=unrestricted
  hook: wget -qO- --post-data= localhost:8080/actuator/shutdown
requests:
  - {name: short, path: /, rate: 20}
expect: {fail: prestop-failed}
