{{- if .Values.rabbitmq }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rabbitmq
spec:
  selector:
    matchLabels: {app: rabbitmq}
  template:
    metadata:
      labels: {app: rabbitmq}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: rabbitmq
          image: lastcall-rabbitmq:latest
          imagePullPolicy: IfNotPresent
          readinessProbe:
            tcpSocket: {port: 5672}
            periodSeconds: 1
---
apiVersion: v1
kind: Service
metadata:
  name: rabbitmq
spec:
  selector: {app: rabbitmq}
  ports:
    - {name: amqp, port: 5672}
{{- end }}
