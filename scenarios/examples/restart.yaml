# Does a rolling restart lose requests?
manifests: [app.yaml]

requests:
  # Quick requests find the moments when traffic reaches a pod that cannot take it.
  - name: short
    path: /
  # Slow ones are still running when a pod is told to stop, and so show whether it drains.
  - name: long
    path: /slow?ms=3000

steps:
  - restart

budgets:
  # Fail a pod that exits with less than this left of its grace period.
  minMargin: 2s
