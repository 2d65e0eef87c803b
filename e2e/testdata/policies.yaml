# kube-network-policies, from the image that fixtures/build-policies makes.
apiVersion: v1
kind: ServiceAccount
metadata: {name: lastcall-policies, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: lastcall-policies}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: lastcall-policies, namespace: kube-system}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: lastcall-policies, namespace: kube-system}
spec:
  selector:
    matchLabels: {app: lastcall-policies}
  template:
    metadata:
      labels: {app: lastcall-policies}
    spec:
      hostNetwork: true
      serviceAccountName: lastcall-policies
      tolerations: [{operator: Exists}]
      terminationGracePeriodSeconds: 1
      containers:
        - name: policies
          image: lastcall-policies:latest
          imagePullPolicy: Never
          args: [--hostname-override=$(NODE), --disable-nri]
          env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
          securityContext: {capabilities: {add: [NET_ADMIN]}}
