# With await-termination and no period, Spring does not wait for a running @Scheduled job.
chart: chart
set:
  properties: --billing.time=20s --spring.task.scheduling.shutdown.await-termination=true
requests:
  - {name: short, path: /, rate: 20}
work:
  - {name: billing, started: billing started, finished: billing finished, settle: 30s}
expect: {fail: background-work-lost}
