# A server that logs credentials on SIGTERM and exits without draining. Each credential contains CANARY.
apiVersion: v1
kind: ConfigMap
metadata: {name: script}
data:
  server.js: |
    const env = process.env
    require('http').createServer((request, response) => {
      response.setHeader('Set-Cookie', 'sid=CANARY-header')
      setTimeout(() => response.end('CANARY-body'), request.url === '/slow' ? 4000 : 0)
    }).listen(8080)
    process.on('SIGTERM', () => {
      console.log('env', env.STRIPE_KEY, env.GITHUB_PAT, env.DB_PW, env.WEBHOOK_URL, env.UPSTREAM)
      console.log('args', process.argv.slice(2).join(' '))
      console.log({db: {user: 'shop', password: 'CANARY-object'}})
      console.log('parsed', JSON.parse(env.SERVICE_JSON).key, 'and', env.INI.split('=')[1].trim())
      console.log('header', Buffer.from('shop:' + env.DB_PW).toString('base64'))
      console.log('INFO connecting with password: CANARY-line')
      console.log('INFO X-Api-Key: CANARY-key Cookie: sid=CANARY-cookie')
      console.log('INFO postgres closed the queue', env.QUEUE, 'in', env.NODE_ENV)
      process.exit(0)
    })
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {UPSTREAM: CANARY-configmap, QUEUE: invoices}
---
apiVersion: v1
kind: Secret
metadata: {name: credentials}
stringData:
  SERVICE_JSON: '{"id":"shop","key":"CANARY-json"}'
  INI: "[payments]\naccount=CANARY-ini\n"
  POSTGRES_PASSWORD: postgres
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: orders}
spec:
  replicas: 1
  selector:
    matchLabels: {app: orders}
  template:
    metadata:
      labels: {app: orders}
    spec:
      terminationGracePeriodSeconds: 10
      containers:
        - name: postgres
          image: lastcall-servers:latest
          command: [node, /script/server.js, -p, CANARY1argument]
          env:
            - {name: STRIPE_KEY, value: CANARY-stripe}
            - {name: GITHUB_PAT, value: CANARY-github}
            - {name: DB_PW, value: CANARY-database}
            - {name: WEBHOOK_URL, value: "https://hooks.example.invalid/CANARY-webhook"}
            - {name: NODE_ENV, value: production}
          envFrom: [{secretRef: {name: credentials}}, {configMapRef: {name: settings}}]
          readinessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 1, timeoutSeconds: 3}
          lifecycle: {preStop: {sleep: {seconds: 2}}}
          resources: {requests: {cpu: 30m}}
          volumeMounts: [{name: script, mountPath: /script}]
      volumes: [{name: script, configMap: {name: script}}]
---
apiVersion: v1
kind: Service
metadata: {name: orders}
spec:
  selector: {app: orders}
  ports: [{port: 80, targetPort: 8080}]
