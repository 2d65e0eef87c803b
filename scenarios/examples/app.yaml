# The service that the examples test: the fixtures' Go server, whose image fixtures/build-images makes.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  replicas: 2
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
    spec:
      terminationGracePeriodSeconds: 15
      containers:
        - name: app
          image: lastcall-fixture:latest
          imagePullPolicy: IfNotPresent
          readinessProbe:
            httpGet: {path: /healthz, port: 8080}
            periodSeconds: 1
            timeoutSeconds: 3
          lifecycle:
            preStop: {sleep: {seconds: 3}}
---
apiVersion: v1
kind: Service
metadata:
  name: app
spec:
  selector: {app: app}
  ports:
    - {port: 80, targetPort: 8080}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: app
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: app}
