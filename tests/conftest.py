import gc
import os
import sys
from collections import Counter

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None)
settings.load_profile("seeded")

# The test processes fill the cores already, and a study's own threads would only contend.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # each server and command would compile anew


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark as slow all but the first n cases of a test that has `slow_after(n)`."""
    cases = Counter()
    for item in items:
        if mark := item.get_closest_marker("slow_after"):
            cases[item.function] += 1
            if cases[item.function] > mark.args[0]:
                item.add_marker("slow")


@pytest.fixture(scope="session", autouse=True)
def frozen_imports():
    """Garbage collections then skip the libraries' objects."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """Streamlit makes its script the main module, which a process spawned later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
