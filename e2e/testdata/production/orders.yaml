# A healthy service, with all that keeps a production manifest from running on kind as it is.
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: orders}
spec:
  strategy:
    rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}
  selector:
    matchLabels: {app: orders}
  template:
    metadata:
      labels: {app: orders}
    spec:
      priorityClassName: business-critical
      nodeSelector: {pool: web}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: orders}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: {app: orders}
      containers:
        - name: app
          image: registry.example/orders:1.4
          envFrom: [{secretRef: {name: orders}}]
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          readinessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 1, timeoutSeconds: 3}
          lifecycle: {preStop: {sleep: {seconds: 3}}}
          resources:
            requests: {cpu: 30m}
            limits: {memory: 4Ti}
---
apiVersion: v1
kind: Service
metadata: {name: orders}
spec:
  type: LoadBalancer
  sessionAffinity: ClientIP
  selector: {app: orders}
  ports: [{name: http, port: 80, targetPort: http}]
---
apiVersion: v1
kind: Service
metadata: {name: orders-peers}
spec:
  clusterIP: None
  selector: {app: orders}
  ports: [{name: http, port: 8080, targetPort: http}]
---
apiVersion: v1
kind: Service
metadata: {name: orders-metrics}
spec:
  selector: {app: orders}
  ports: [{name: metrics, port: 9090, targetPort: metrics}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: orders}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: orders}
  minReplicas: 2
  maxReplicas: 20
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: orders}
spec:
  endpoints: [{port: metrics}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: only-the-gateway}
spec:
  podSelector: {}
  ingress:
    - from: [{podSelector: {matchLabels: {app: gateway}}}]
