apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
spec:
  replicas: 1
  selector:
    matchLabels: {app: orders}
  template:
    metadata:
      labels: {app: orders}
    spec:
      terminationGracePeriodSeconds: {{ .Values.grace }}
      containers:
        - name: orders
          image: lastcall-spring:latest
          imagePullPolicy: IfNotPresent
          args: {{ .Values.properties | splitList " " | compact | toJson }}
          {{- if .Values.nacos }}
          env:
            - {name: REGISTRATION_SERVER, value: "nacos:8848"}
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
          {{- end }}
          readinessProbe:
            httpGet: {path: /actuator/health/readiness, port: 8080}
            periodSeconds: 1
            timeoutSeconds: 5
          {{- if .Values.liveness }}
          livenessProbe:
            httpGet: {path: {{ .Values.livenessPath }}, port: 8080}
            periodSeconds: 1
            failureThreshold: {{ .Values.liveness }}
          {{- end }}
          {{- if .Values.startupProbe }}
          startupProbe:
            httpGet: {path: {{ .Values.livenessPath }}, port: 8080}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 120
          {{- end }}
          {{- if .Values.hook }}
          lifecycle:
            preStop: {exec: {command: [sh, -c, {{ quote .Values.hook }}]}}
          {{- else if .Values.sleep }}
          lifecycle:
            preStop: {sleep: {seconds: {{ .Values.sleep }}}}
          {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: orders
spec:
  selector: {app: orders}
  ports:
    - {port: 80, targetPort: 8080}
