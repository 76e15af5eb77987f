#!/usr/bin/env bash
# Runs a command beside a real Slurm with two nodes: two-node-slurm.sh COMMAND...
# All of it lives in new network, mount and process namespaces. It has only a loopback interface,
# its /etc/slurm is its own, and its daemons end with this script, however that ends.
# Killing the process in $NODE2_PID ends that node and all of its jobs, as a power cut would.
set -euo pipefail
export PATH="$PATH:/usr/sbin:/sbin"

if [[ $$ != 1 ]]; then
    for program in slurmctld slurmd sbatch munged ip unshare; do
        command -v "$program" >/dev/null || {
            echo "$program is missing: apt-get install slurmctld slurmd slurm-client munge iproute2" >&2
            exit 2
        }
    done
    [[ $EUID == 0 ]] || { echo "slurmd needs root." >&2; exit 2; }
    state=$(mktemp -d /tmp/slurm.XXXXXX)
    trap 'rm -rf "$state"' EXIT
    unshare --net --mount --pid --fork --kill-child --mount-proc "$0" "$state" "$@"
    exit
fi

state=$1
shift
ip link set lo up
# Name look-ups ignore an interface that has only 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
chmod 755 "$state"
mkdir "$state"/{etc,controller,node1,node2}
mount --bind "$state/etc" /etc/slurm

host=$(hostname -s)
cat >/etc/slurm/slurm.conf <<EOF
ClusterName=loopback
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$state/munge.socket,cred_expire=10
SlurmUser=root
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/%n
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/%n.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
MinJobAge=3600
SlurmdTimeout=20
NodeName=node1 NodeHostname=$host NodeAddr=127.0.0.1 Port=17001 CPUs=1 RealMemory=32000
NodeName=node2 NodeHostname=$host NodeAddr=127.0.0.1 Port=17002 CPUs=1 RealMemory=32000
PartitionName=main Nodes=ALL Default=YES State=UP
EOF

(umask 077 && head -c 1024 /dev/urandom >"$state/munge.key")
munged --key-file "$state/munge.key" --socket "$state/munge.socket" --pid-file "$state/munged.pid" \
    --log-file "$state/munged.log" --seed-file "$state/munged.seed"
slurmctld
for node in node1 node2; do
    unshare --pid --fork --kill-child --mount-proc slurmd -D -N $node 2>/dev/null &
    disown
done
export NODE2_PID=$!

for _ in {1..60}; do
    if [[ $(sinfo --noheader --format '%D %t' 2>/dev/null) == '2 idle' ]]; then
        "$@"
        exit
    fi
    sleep 1
done
tail "$state"/*.log >&2
echo "Slurm did not start." >&2
exit 1
