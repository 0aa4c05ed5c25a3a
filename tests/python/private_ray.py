"""private_ray.py GPUS SCRIPT ARGUMENTS: run a script on a Ray instance that stays on loopback.

Start it in a network namespace of its own, with an empty folder as HOME.
"""

import os
import runpy
import socket
import subprocess
import sys
from pathlib import Path

assert [name for _, name in socket.if_nameindex()] == ["lo"], "the namespace has a way out"
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)

# Despite its name, this works on Linux: the node's address is loopback, and is not found by
# connecting to a public name server.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
# This also stops Ray Data from asking a local Prometheus.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
# Without this file, Ray asks three clouds' metadata services, even with usage reports off.
with Path("~/ray_bootstrap_config.yaml").expanduser().open("x") as file:
    file.write("{}")

import ray  # noqa: E402

gpus, *sys.argv = sys.argv[1:]
ray.init(
    "local",
    include_dashboard=False,
    num_cpus=2,
    num_gpus=int(gpus),
    resources={"TPU": 0},  # a TPU is described by a metadata service
    object_store_memory=100 << 20,
    _temp_dir=os.environ["HOME"],
)
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
finally:
    addresses = [node["NodeManagerAddress"] for node in ray.nodes()]
    ray.shutdown()
    names, counts = (line.split() for line in Path("/proc/net/snmp").read_text().splitlines()[:2])
    print(f"nodes: {addresses}, attempts to leave: {counts[names.index('OutNoRoutes')]}")
