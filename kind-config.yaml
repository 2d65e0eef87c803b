# The cluster that lastcall makes, unless --kind-config names another file. It has one node, and
# workers are added for a scenario that drains one.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
kubeadmConfigPatches:
  # Kubernetes 1.35 and later refuse a cgroup v1 host without this.
  - |
    kind: KubeletConfiguration
    failCgroupV1: false
  # The cluster is thrown away, so etcd need not wait for the disk. With one control plane there is
  # no leader to elect: take those two out if you add another.
  - |
    kind: ClusterConfiguration
    etcd:
      local:
        extraArgs: {unsafe-no-fsync: "true"}
    controllerManager:
      extraArgs: {leader-elect: "false"}
    scheduler:
      extraArgs: {leader-elect: "false"}
  # Elliptic keys are made at once, and RSA keys in a second or two.
  - |
    apiVersion: kubeadm.k8s.io/v1beta3
    kind: ClusterConfiguration
    featureGates: {PublicKeysECDSA: true}
  - |
    apiVersion: kubeadm.k8s.io/v1beta4
    kind: ClusterConfiguration
    encryptionAlgorithm: ECDSA-P256
