"""Keeps the ROS traffic of the demo and the tests away from real robots."""

import os
import random
import socket

# Domains above 101 use ports that Linux hands out at random, and people tend to pick low ones.
DOMAINS = range(50, 102)
WAYS_OUT = [
    "CYCLONEDDS_URI",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "ROS_DISCOVERY_SERVER",
    "ROS_STATIC_PEERS",
]


def is_unused(domain: int) -> bool:
    """Whether the DDS port of a domain's first participant is free on this machine."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        try:
            probe.bind(("127.0.0.1", 7410 + 250 * domain))
        except OSError:
            return False
    return True


def use_private_domain() -> None:
    """Confine this process and its children to loopback, in a domain of their own."""
    for name in WAYS_OUT:
        os.environ.pop(name, None)
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    others = [domain for domain in DOMAINS if str(domain) != os.environ.get("ROS_DOMAIN_ID")]
    os.environ["ROS_DOMAIN_ID"] = str(random.choice(list(filter(is_unused, others))))
