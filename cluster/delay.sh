# Runs on a kind node, as: sh -c THIS CONTAINER_ID IPTABLES PORT SECONDS
#
# Drops for SECONDS the TCP packets that reach the container's pod on connections that
# the pod opened. Their senders retransmit them. The rule is in the pod's network namespace, so it cannot outlive the pod.
set -eu
pid=$(cat "/run/containerd/io.containerd.runtime.v2.task/k8s.io/$0/init.pid")
exec nsenter -t "$pid" -n sh -euc '
  rule="INPUT ! -i lo -p tcp -m tcp --dport $(tr -s "[:blank:]" : </proc/sys/net/ipv4/ip_local_port_range) -m tcp ! --dport $1 -j DROP"
  $0 -w -I $rule
  trap "$0 -w -D $rule" EXIT
  trap "" PIPE
  echo dropping
  sleep "$2"
' "$@"
