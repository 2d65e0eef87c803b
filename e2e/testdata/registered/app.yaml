# Its hook deregisters it, but does not outwait the callers' cache.
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  minReadySeconds: 3 # it has no probe, and registers a moment after it starts
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      containers:
        - name: app
          image: lastcall-servers:latest
          ports: [{containerPort: 8080}]
          env:
            - {name: IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
          command:
            - node
            - -e
            - |
              process.argv[2] = "drain";
              require("/srv/node.js");
              const body = JSON.stringify({ID: process.env.IP, Name: "app", Address: process.env.IP, Port: 8080});
              const register = () => fetch("http://registry:8500/v1/agent/service/register", {method: "PUT", body})
                .then(answer => answer.ok || Promise.reject()).catch(() => setTimeout(register, 500));
              register();
          lifecycle:
            preStop:
              exec:
                command: [node, -e, 'fetch("http://registry:8500/v1/agent/service/deregister/" + process.env.IP, {method: "PUT"}).then(() => process.exit())']
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: registry
spec:
  selector:
    matchLabels: {app: registry}
  template:
    metadata:
      labels: {app: registry}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: registry
          image: lastcall-consul:latest
          imagePullPolicy: IfNotPresent
          readinessProbe:
            tcpSocket: {port: 8500}
            periodSeconds: 1
          resources: {requests: {cpu: 50m}}
---
apiVersion: v1
kind: Service
metadata:
  name: registry
spec:
  selector: {app: registry}
  ports:
    - port: 8500
