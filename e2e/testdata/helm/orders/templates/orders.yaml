apiVersion: apps/v1
kind: Deployment
metadata: {name: orders}
spec:
  selector:
    matchLabels: {app: orders}
  template:
    metadata:
      labels: {app: orders}
    spec:
      terminationGracePeriodSeconds: 6
      containers:
        - name: app
          image: lastcall-servers:latest
          command: [sh, -c, 'echo "using $GIVEN and $MADE"; exec node node.js {{ .Values.mode }}']
          env:
            - {name: GIVEN, value: {{ quote .Values.password }}}
          envFrom: [{secretRef: {name: orders}}]
          readinessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 1, timeoutSeconds: 3}
          lifecycle: {preStop: {sleep: {seconds: 3}}}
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
stringData: {MADE: made-up-{{ randAlphaNum 12 }}}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: orders}
{{- range list "pre-upgrade" "post-rollback" }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ . }}-hook
  labels: {name: orders}
  annotations: {helm.sh/hook: {{ . }}}
{{- end }}
