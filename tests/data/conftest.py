import pytest

from efs.data.formats import anndata, excel, matlab
from efs.data.parsing.source import damage_reported


@pytest.fixture
def in_process(monkeypatch):
    """Spares sound binary files the second or so that a process of their own costs."""

    def directly(read, source, options, kind):
        with damage_reported(kind):
            return read(source, options)

    for module in (anndata, excel, matlab):
        monkeypatch.setattr(module, "isolated", directly)
