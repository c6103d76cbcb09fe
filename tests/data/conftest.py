from types import SimpleNamespace

import pytest

from efs.data.reading.formats import isolation


@pytest.fixture
def in_process(monkeypatch):
    """Spares sound binary files the second or so that a process of their own costs."""
    monkeypatch.setattr(isolation, "current_process", lambda: SimpleNamespace(daemon=True))
