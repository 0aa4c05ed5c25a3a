"""private_ray.py GPUS WHEN SCRIPT ARGUMENTS: run a script on a Ray instance that stays on loopback.

If WHEN is "late", the node that has the cores joins only once the script waits for it.
Start it in a network namespace of its own, with an empty folder as HOME.
"""

import os
import runpy
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

assert [name for _, name in socket.if_nameindex()] == ["lo"], "the namespace has a way out"
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)

# Despite its name, this works on Linux: the node's address is loopback, and is not found by
# connecting to a public name server.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
# This also stops Ray Data from asking a local Prometheus.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
# A head that ray.init did not start would still report that its reports are off.
os.environ["RAY_USAGE_STATS_REPORT_URL"] = ""
os.environ["RAY_TMPDIR"] = os.environ["HOME"]
# Without this file, Ray asks three clouds' metadata services, even with usage reports off.
with Path("~/ray_bootstrap_config.yaml").expanduser().open("x") as file:
    file.write("{}")

import ray  # noqa: E402
from ray.cluster_utils import Cluster  # noqa: E402

gpus, when, *sys.argv = sys.argv[1:]
NODE = {
    "resources": {"TPU": 0},  # a TPU is described by a metadata service
    "object_store_memory": 100 << 20,
}
WORKER = {"num_cpus": 2, "num_gpus": int(gpus)}


def run_script():
    runpy.run_path(sys.argv[0], run_name="__main__")


def run_script_before_the_worker(cluster):
    """Only the main thread can start a node."""
    script = ThreadPoolExecutor().submit(run_script)
    while not (script.done() or ray._private.state.actors(actor_state_name="PENDING_CREATION")):
        time.sleep(0.2)
    cluster.add_node(**WORKER, **NODE)
    script.result()


if when == "late":
    head = {"num_cpus": 0, "num_gpus": 0, **NODE}
    cluster = Cluster(True, connect=True, head_node_args={"include_dashboard": False, **head})
else:
    ray.init("local", include_dashboard=False, **WORKER, **NODE)
try:
    run_script_before_the_worker(cluster) if when == "late" else run_script()
finally:
    addresses = sorted({node["NodeManagerAddress"] for node in ray.nodes()})
    ray.shutdown()
    names, counts = (line.split() for line in Path("/proc/net/snmp").read_text().splitlines()[:2])
    print(f"nodes: {addresses}, attempts to leave: {counts[names.index('OutNoRoutes')]}")
