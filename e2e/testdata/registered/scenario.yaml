manifests: [app.yaml]
registry: {kind: consul, url: "http://registry:8500", service: app, cacheTime: 4s}
requests: [{name: long, path: "/slow?ms=1000"}]
