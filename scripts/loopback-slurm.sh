#!/usr/bin/env bash
# A Slurm cluster of one node that listens on the loopback interface only, for tests.
# It has its own key, and all its files are in DIR. Clients need SLURM_CONF=DIR/slurm.conf.
#
#   loopback-slurm.sh start DIR [CONTROLLER_PORT NODE_PORT]
#   loopback-slurm.sh stop DIR
set -euo pipefail
export PATH="$PATH:/usr/sbin"

usage="usage: $0 start|stop DIR"
action=${1:?$usage}
dir=$(realpath -m "${2:?$usage}")
export SLURM_CONF="$dir/slurm.conf"

# Runs a command until it succeeds, for about a minute.
await() {
    for _ in $(seq 300); do
        "$@" && return
        sleep 0.2
    done
    return 1
}

launch() {
    "$@" </dev/null >"$dir/$1.log" 2>&1 &
    echo $! >"$dir/$1.id"
}

is_idle() { [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]; }
is_empty() { [[ -z $(squeue --noheader 2>/dev/null) ]]; }
has_ended() { [[ $(ps -o stat= -p "$1") != [^Z]* ]]; }

start() {
    # Without InAddrAny, the daemons bind to the address of the machine's name.
    if [[ $(getent ahostsv4 "$(hostname)") != 127.* ]]; then
        echo "$(hostname) must resolve to a loopback address; add it to /etc/hosts" >&2
        exit 2
    fi
    local address
    read -r address _ < <(getent ahostsv4 "$(hostname)")
    mkdir -p "$dir/state" "$dir/spool"
    (umask 077 && head -c 128 /dev/urandom >"$dir/munge.key")
    cat >"$SLURM_CONF" <<CONF
ClusterName=loopback
SlurmctldHost=$(hostname -s)($address)
SlurmctldPort=${1:-16817}
SlurmdPort=${2:-16818}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$dir/munge.socket
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=$address CPUs=2
PartitionName=main Nodes=node Default=YES State=UP
CONF
    launch munged --foreground --force --key-file="$dir/munge.key" --socket="$dir/munge.socket" \
        --pid-file="$dir/munged.pid" --seed-file="$dir/munge.seed"
    await test -S "$dir/munge.socket"
    launch slurmctld -D
    launch slurmd -D -N node
    if ! await is_idle; then
        tail "$dir"/*.log >&2
        stop
        exit 1
    fi
}

stop() {
    if [[ -e $dir/slurmctld.id ]] && ! has_ended "$(<"$dir/slurmctld.id")"; then
        { scancel --partition=main && await is_empty; } || true
    fi
    for daemon in slurmd slurmctld munged; do
        if [[ -e $dir/$daemon.id ]]; then
            id=$(<"$dir/$daemon.id")
            rm "$dir/$daemon.id"
            has_ended "$id" || { kill "$id" && await has_ended "$id"; }
        fi
    done
}

case $action in
start) start "${@:3}" ;;
stop) stop ;;
*) echo "$usage" >&2 && exit 2 ;;
esac
