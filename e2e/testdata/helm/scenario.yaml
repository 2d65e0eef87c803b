chart: orders
steps:
  - upgrade: {set: {mode: no-handler}}
  - rollback
