# A faulty service that is running before lastcall comes, fit for the restricted Pod Security level.
apiVersion: apps/v1
kind: Deployment
metadata: {name: orders}
spec:
  replicas: 2
  selector:
    matchLabels: {app: orders}
  template:
    metadata:
      labels: {app: orders}
    spec:
      terminationGracePeriodSeconds: 10
      securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: app
          image: lastcall-fixture:latest
          imagePullPolicy: IfNotPresent
          args: [-fault, no-drain]
          env: [{name: PROBE_TOKEN, value: s3cr3t-0f-the-live-pod}]
          readinessProbe:
            httpGet: {path: "/healthz?k=s3cr3t-0f-the-live-pod", port: 8080}
            periodSeconds: 1
          lifecycle: {preStop: {sleep: {seconds: 2}}}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Service
metadata: {name: orders}
spec:
  selector: {app: orders}
  ports: [{port: 80, targetPort: 8080}]
