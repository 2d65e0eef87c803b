# Runs on a kind node, as: sh -c THIS ACTION NAMESPACE SPARED INSIDE
#
# The chain LASTCALL drops each new connection from a pod to anything outside the cluster, unless the pod's
# address is in SPARED. So a pod is fenced before its address is known. INSIDE has the nodes' addresses.
# Runs share the chain, and each has a rule of its own that leads to it.
#
#   raise    adds the run's rule, and does what spare does
#   spare    writes the chain, if any run uses it
#   lower    ends the processes of the run's pods, which Kubernetes has deleted, and removes its rule
set -eu
action=$0 run=$1 spared=$2 inside=$3
exec 9>/run/lastcall-fence.lock
flock 9

setting() { sed -n "s/^ *$1: *//p" /kind/kubeadm.conf | tr -d '"' | tr , ' '; }
of_family() { for address; do case $address in *$mark*) echo "$address" ;; esac; done; }
jump() { echo "$1 FORWARD -s $subnet -m conntrack --ctstate NEW -m comment --comment $run -j LASTCALL"; }

chain() {
  echo ':LASTCALL - [0:0]'
  # A Service with no endpoints must still refuse connections, which kube-proxy does later.
  for address in $(of_family $subnet $(setting serviceSubnet) $inside); do echo "-A LASTCALL -d $address -j RETURN"; done
  for address in $(of_family $spared); do echo "-A LASTCALL -s $address -j RETURN"; done
  echo '-A LASTCALL -p udp --dport 53 -j RETURN'
  echo '-A LASTCALL -p tcp --dport 53 -j RETURN'
  echo '-A LASTCALL -j DROP'
}

# A deleted pod's containers run on for some seconds, in which they would be free.
end_processes() {
  pods=$(ls /var/log/pods | sed -n "s/^${run}_.*_\([0-9a-f-]\{36\}\)\$/pod\1/p" | sed 's/-/[-_]/g')
  [ -n "$pods" ] || return 0
  for _ in 1 2 3 4 5; do
    found=$(grep -ls -e "$pods" /proc/[0-9]*/cgroup | cut -d/ -f3)
    [ -n "$found" ] || return 0
    kill -KILL $found 2>/dev/null || true
  done
}

[ "$action" != lower ] || end_processes
subnets=$(setting podSubnet)
[ -n "$subnets" ] || { echo 'the node does not say which addresses its pods get' >&2 && exit 1; }
for subnet in $subnets; do
  case $subnet in *:*) tables=ip6tables mark=: ;; *) tables=iptables mark=. ;; esac
  runs=$($tables -w -t mangle -S FORWARD | sed -n 's/.*--comment "\{0,1\}\([^ "]*\)"\{0,1\} -j LASTCALL$/\1/p')
  for other in $runs; do echo "run $other"; done
  rules=$(case $action in
    raise) chain && jump -A ;;
    spare) [ -z "$runs" ] || chain ;;
    lower)
      if echo "$runs" | grep -qx "$run"; then jump -D; fi
      if [ "$runs" = "$run" ]; then printf '%s\n' '-F LASTCALL' '-X LASTCALL'; fi
      ;;
  esac)
  [ -z "$rules" ] || printf '*mangle\n%s\nCOMMIT\n' "$rules" | $tables-restore -w --noflush
done

# kindnet and kube-network-policies decide on packets from a queue.
if grep -qs . /proc/net/netfilter/nfnetlink_queue || grep -qsE 'calico|cilium|antrea|kube-router|ovn|weave' /etc/cni/net.d/*; then
  echo enforcer
fi
