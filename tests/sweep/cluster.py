"""A real Slurm cluster of one node, with its own config, key, socket and loopback ports."""

import contextlib
import getpass
import ipaddress
import os
import socket
import subprocess
import tempfile
from pathlib import Path

from sweeper import wait_for

MAX_ARRAY_SIZE = 20

# The node claims more processors than it has, since Slurm starts array jobs only once a second.
CONFIG = """
ClusterName=heddle
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerType=sched/builtin
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
MaxArraySize={max_array_size}
NodeName=node NodeHostname={host} NodeAddr={address} CPUs=8
PartitionName=closed Nodes=node Default=YES State=INACTIVE
PartitionName=open Nodes=node State=UP
"""


def free_ports(address):
    with socket.create_server((address, 0)) as first, socket.create_server((address, 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


def loopback_host():
    """Slurm listens where the host's name points. If that is a network, it gets another name."""
    with contextlib.suppress(OSError):
        address = socket.gethostbyname(socket.gethostname())
        if ipaddress.ip_address(address).is_loopback:
            return socket.gethostname().split(".")[0], address, []
    rename = ["unshare", "--uts", "sh", "-c", 'hostname localhost && exec "$@"', "sh"]
    return "localhost", "127.0.0.1", rename


class Cluster:
    def __init__(self, home):
        self.home = home
        self.env = {"SLURM_CONF": str(home / "slurm.conf")}

    def ask(self, line):
        done = subprocess.run(
            line.split(), env=os.environ | self.env, capture_output=True, text=True, cwd="/"
        )
        return done.stdout

    def queue(self):
        return self.ask("squeue --all --noheader --array --format=%T").split()

    @contextlib.contextmanager
    def daemon(self, name, *arguments):
        path = f"{os.environ['PATH']}:/usr/sbin"
        with (self.home / f"{name}.log").open("w") as log:
            process = subprocess.Popen(
                ["setpriv", "--pdeathsig=TERM", *arguments],
                env=os.environ | self.env | {"PATH": path},
                cwd=self.home,
                stdout=log,
                stderr=log,
            )
        self.daemons[name] = process
        try:
            yield
        finally:
            process.terminate()
            process.wait()

    def await_start(self, is_ready):
        def check():
            for name, process in self.daemons.items():
                assert process.poll() is None, (self.home / f"{name}.log").read_text()
            return is_ready()

        wait_for(check)

    @contextlib.contextmanager
    def running(self):
        home, self.daemons = self.home, {}
        host, address, prefix = loopback_host()
        names = {"host": host, "address": address, "home": home, "user": getpass.getuser()}
        config = CONFIG.format(**names, ports=free_ports(address), max_array_size=MAX_ARRAY_SIZE)
        (home / "slurm.conf").write_text(config)
        (home / "spool").mkdir()
        (home / "munge.key").touch(mode=0o600)
        (home / "munge.key").write_bytes(os.urandom(128))
        files = [f"--{kind}-file={home}/munge.{kind}" for kind in ["key", "pid", "seed"]]
        with self.daemon("munged", "munged", "-F", f"--socket={home}/munge.socket", *files):
            self.await_start((home / "munge.socket").exists)
            with (
                self.daemon("slurmctld", *prefix, "slurmctld", "-D"),
                self.daemon("slurmd", *prefix, "slurmd", "-D", "-N", "node"),
            ):
                self.await_start(lambda: self.ask("sinfo -h -p open -o %T").strip() == "idle")
                try:
                    yield self
                finally:
                    self.ask(f"scancel --user={getpass.getuser()}")
                    wait_for(lambda: not self.queue())


@contextlib.contextmanager
def own_cluster():
    with tempfile.TemporaryDirectory(prefix="slurm") as home:
        os.chmod(home, 0o755)  # as munge demands of its socket's folder
        with Cluster(Path(home)).running() as cluster:
            yield cluster
