# An account for `lastcall run --context`. See docs/clusters.md.
apiVersion: v1
kind: Namespace
metadata: {name: lastcall}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: lastcall, namespace: lastcall}
---
# What every run needs. lastcall checks these rules before it makes anything.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: lastcall}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list]}
  - {apiGroups: [""], resources: [namespaces], verbs: [create, get, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [create, get, list, watch]}
  - {apiGroups: [""], resources: [pods/attach, serviceaccounts], verbs: [create]}
  - {apiGroups: [""], resources: [pods/log, services], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
---
# What the usual manifests and steps need. Remove what yours do not, and add your other kinds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: lastcall-scenarios}
rules:
  - {apiGroups: [""], resources: [services, configmaps, secrets, serviceaccounts, persistentvolumeclaims], verbs: [create, patch]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [create, get, patch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [create, patch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [create, patch]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [create, patch]}
  # The steps rollback, delete and kill, and evict.
  - {apiGroups: [apps], resources: [replicasets, controllerrevisions], verbs: [list]}
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  # Attaching to the agent through a proxy that passes only WebSockets.
  - {apiGroups: [""], resources: [pods/attach], verbs: [get]}
---
# What a chart needs as well. It is not bound, because it can read every Secret in the cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: lastcall-helm}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [update]}
  - apiGroups: ["", apps, batch, policy, networking.k8s.io]
    resources: [services, configmaps, secrets, serviceaccounts, persistentvolumeclaims, deployments, statefulsets, daemonsets,
      jobs, poddisruptionbudgets, networkpolicies]
    verbs: [get, list, watch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: lastcall}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lastcall}
subjects: [{kind: ServiceAccount, name: lastcall, namespace: lastcall}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: lastcall-scenarios}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lastcall-scenarios}
subjects: [{kind: ServiceAccount, name: lastcall, namespace: lastcall}]
---
# An account for --attach. It may only list nodes until you bind it in a workload's namespace.
apiVersion: v1
kind: ServiceAccount
metadata: {name: lastcall-attach, namespace: lastcall}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: lastcall-nodes}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: lastcall-nodes}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lastcall-nodes}
subjects: [{kind: ServiceAccount, name: lastcall-attach, namespace: lastcall}]
---
# What --attach needs in that namespace, besides get and patch on the one workload.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: lastcall-attach}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create, get, list, watch, delete]}
  - {apiGroups: [""], resources: [pods/attach], verbs: [create, get]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [services], verbs: [get, list]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
---
# A run's namespace has a new name each time, which RBAC cannot match. This keeps the account's writes to those.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: lastcall}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*/*"], scope: Namespaced}
      - {apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [namespaces]}
  matchConditions:
    - {name: account, expression: "request.userInfo.username == 'system:serviceaccount:lastcall:lastcall'"}
  validations:
    - expression: >-
        (request.resource.resource == 'namespaces' && request.operation == 'CREATE' ? object.metadata.name :
        request.resource.resource == 'namespaces' ? request.name : request.namespace).startsWith('lastcall-')
      message: this account may change only namespaces named lastcall-*
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: lastcall}
spec: {policyName: lastcall, validationActions: [Deny]}
