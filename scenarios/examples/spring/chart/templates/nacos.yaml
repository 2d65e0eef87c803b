{{- if .Values.nacos }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nacos
spec:
  selector:
    matchLabels: {app: nacos}
  template:
    metadata:
      labels: {app: nacos}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: nacos
          image: lastcall-nacos:latest
          imagePullPolicy: IfNotPresent
          readinessProbe:
            tcpSocket: {port: 8848}
            periodSeconds: 1
---
apiVersion: v1
kind: Service
metadata:
  name: nacos
spec:
  selector: {app: nacos}
  ports:
    - {name: http, port: 8848}
    - {name: grpc, port: 9848}
{{- end }}
