# A server that repeats secrets and hostile text wherever it can, and does not drain.
apiVersion: apps/v1
kind: Deployment
metadata: {name: orders}
spec:
  replicas: 2
  strategy: {rollingUpdate: {maxSurge: 2}}
  selector:
    matchLabels: {app: orders}
  template:
    metadata:
      labels: {app: orders}
    spec:
      terminationGracePeriodSeconds: 10
      containers:
        - name: app
          image: lastcall-servers:latest
          envFrom: [{secretRef: {name: orders}}]
          command:
            - node
            - -e
            - |
              const HOSTILE = '=1+1 </script><img src=x onerror=alert(1)> \x1b[2J\x1b]0;owned\x07 ]]> [link](javascript:x)'
              require('fs').writeFileSync('/dev/shm/hostile', HOSTILE)
              const {DB} = process.env, seen = new Set(), printable = HOSTILE.replace(/[^ -~]/g, '')
              require('http').createServer((q, answer) => {
                const login = (q.headers.authorization ?? '').split(' ').pop()
                if (q.url != '/healthz') seen.add(`${q.method} ${q.url.split('?')[0]} as ${login}`)
                answer.writeHead(200, printable, {'X-Note': printable, 'X-Echo': login})
                setTimeout(() => answer.end(DB + login + HOSTILE), q.url.startsWith('/slow') ? 4000 : 0)
              }).listen(8080)
              process.on('SIGTERM', () => { console.log(`${HOSTILE}\nusing ${DB}\n${[...seen].join('\n')}`); process.exit() })
          readinessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 1, timeoutSeconds: 3}
          lifecycle:
            preStop: {exec: {command: [sh, -c, 'sleep 2; cat /dev/shm/hostile; echo " $DB"; exit 1']}}
          resources: {requests: {cpu: 30m}}
---
apiVersion: v1
kind: Service
metadata: {name: orders}
spec:
  selector: {app: orders}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: v1
kind: Secret
metadata: {name: orders}
stringData: {DB: hush-in-a-secret}
