"""The breadth benchmark has a case for every public name."""

import importlib
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks need Linux")


def test_a_name_without_a_case_is_found(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    breadth = importlib.import_module("breadth")
    assert breadth.uncovered() == []
    monkeypatch.delitem(breadth.CASES, "wilks")
    monkeypatch.delitem(breadth.COMMANDS, "deada screen")
    assert breadth.uncovered() == ["wilks", "deada screen"]
