# Can a release go out, and be taken back, while browsers are in the middle of a page?
manifests: [app.yaml]

requests:
  # A page from one revision names an asset, which may then be asked of the other.
  - name: page
    path: /page
    rate: 20
    capture:
      asset: {regex: '/assets/([a-z0-9.-]+)'}
    then:
      - path: /assets/{{asset}}
        expect: {status: 200, contains: '{{asset}}'}
    budget: {p99: 2s}
  # An upload from a slow client, which takes 1.5 s.
  - name: upload
    long: true
    path: /upload
    headers:
      Idempotency-Key: '{{unique}}'
    bodySize: 30kB
    uploadRate: 20kB/s

steps:
  - image: lastcall-fixture:v2
  - rollback
