import gc
import os
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None)
settings.load_profile("seeded")

# The test processes fill the cores already, and a study's own threads would only contend.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # each server and command would compile anew


@pytest.fixture(scope="session", autouse=True)
def frozen_imports():
    """Garbage collections then skip the libraries' objects."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """Streamlit makes its script the main module, which a process spawned later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
