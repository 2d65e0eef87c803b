# Only vegeta sends slow requests, so only its results can show that the server does not drain.
manifests: app.yaml
requests:
  - {name: mix, targets: ours.txt}
  - {name: short, headers: {Authorization: Bearer hush-in-a-class}}
tool:
  format: vegeta
  image: lastcall-vegeta:latest
  args: [attack, -targets=theirs.txt, -rate=20, -keepalive=false, -header, "X-Key: $(KEY)", -output=$(LASTCALL_RESULTS)]
  env: {KEY: hush-in-a-variable}
  files: [theirs.txt]
