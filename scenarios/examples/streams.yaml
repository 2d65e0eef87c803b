# Are streams closed in good order when the cluster takes pods away?
manifests: [app.yaml]

# No class here is short, so lastcall adds GET /.
requests:
  - name: socket
    protocol: websocket
    path: /ws
    body: hello
  - name: events
    protocol: sse
    path: /events
  # The message is JSON. Its type comes from the server's reflection.
  - name: watch
    protocol: grpc
    stream: true
    path: /fixture.Work/Watch
    body: '{"text": "hello"}'

steps:
  # Every pod in turn, as fast as the PodDisruptionBudget allows.
  - evict
  - scale: 1
