"""`ray start` for the tests, with nothing that calls out: python ray_node.py OWN_ADDRESS [OPTION]..."""

import os
import sys
from unittest import mock

from ray.scripts.scripts import cli

address, *options = sys.argv[1:]
# Each process that Ray starts would otherwise aim a socket at a public DNS server, to learn its address.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
with (
    mock.patch("ray._private.services.node_ip_address_from_perspective", return_value=address),
    # It would ask cloud metadata addresses, and tell Ray's makers that reporting is off.
    mock.patch("ray._private.node.Node.start_api_server"),
):
    quiet = ["--disable-usage-stats", "--num-gpus=0", '--resources={"TPU": 0}']
    cli(["start", "--block", f"--node-ip-address={address}", *quiet, *options])
