"""The interfaces in use, stand-ins or not, are Jazzy's on the wire."""

import csv
import json
import os

import pytest
from ament_index_python.packages import get_package_share_path
from harness import REPOSITORY

HASHES = REPOSITORY.parent / "shared/nav2/type-hashes.tsv"
STAND_INS = REPOSITORY / "scripts/interfaces"


def type_hash(name):
    package, definition = name.split("/", 1)
    description = json.loads((get_package_share_path(package) / f"{definition}.json").read_text())
    return next(entry["hash_string"] for entry in description["type_hashes"] if entry["type_name"] == name)


@pytest.mark.skipif(not HASHES.exists(), reason="the real packages' hashes are not in ../shared")
@pytest.mark.skipif(os.environ["ROS_DISTRO"] != "jazzy", reason="the hashes are Jazzy's")
def test_every_stand_in_has_the_real_hash():
    with HASHES.open() as file:
        real = {row["type"]: row["hash"] for row in csv.DictReader(file, delimiter="\t")}
    ours = [str(file.relative_to(STAND_INS).with_suffix("")) for file in STAND_INS.glob("*/*/*")]
    assert {name: type_hash(name) for name in ours if name in real} == real
