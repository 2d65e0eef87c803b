namespace: shop
resources: [orders.yaml]
images:
  - {name: registry.example/orders, newName: lastcall-fixture, newTag: latest}
secretGenerator:
  - {name: orders, literals: [dsn=correct-horse-battery]}
