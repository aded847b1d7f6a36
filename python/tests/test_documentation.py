"""The manual, the docstrings and the stubs are true to the module."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

import astar_planner as ap

ROOT = Path(__file__).resolve().parents[2]
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```pycon" in page.read_text()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_examples_run(page, monkeypatch):
    monkeypatch.chdir(ROOT / "examples/depot")
    results = doctest.testfile(str(page), module_relative=False)
    assert (results.attempted > 0, results.failed) == (True, 0)


def test_the_packages_example_runs():
    results = doctest.testmod(ap)
    assert (results.attempted > 0, results.failed) == (True, 0)


def test_the_stubs_match_the_module(tmp_path):
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "astar_planner"], check=True, cwd=tmp_path)


def test_everything_has_a_docstring():
    for kind in (value for value in vars(ap).values() if isinstance(value, type)):
        members = [getattr(kind, name) for name in vars(kind) if not name.startswith("_")]
        assert [item for item in [kind, *members] if not item.__doc__] == []


def test_the_version_is_the_librarys():
    assert re.search(r'^version = "(.*)"', (ROOT / "Cargo.toml").read_text(), re.MULTILINE)[1] == ap.__version__
