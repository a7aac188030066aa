#!/bin/sh
# Runs a command beside a one-node Slurm. Start it as root in new namespaces, which end the daemons:
#   unshare --net --uts --pid --fork --mount-proc sh one_node_slurm.sh EMPTY_FOLDER COMMAND...
# NODE_MB is the memory that the node claims to have.
set -eu
state=$1
shift
PATH=$PATH:/usr/sbin:/sbin
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm's name look-ups need an address beside 127.0.0.1.

export SLURM_CONF="$state/slurm.conf"
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$state
SlurmdSpoolDir=$state
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=${NODE_MB:-16000}
PartitionName=all Nodes=localhost Default=YES
END

mungekey --create --keyfile="$state/munge.key"
munged --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
  --pid-file="$state/munged.pid" --log-file="$state/munged.log" --seed-file="$state/munged.seed"
slurmctld -L "$state/slurmctld.log"
slurmd -L "$state/slurmd.log"
timeout 60 sh -c 'until sinfo --noheader --format=%T | grep -qx idle; do sleep 1; done'
"$@"
