import pytest

from efs.data.reading.files import damage_reported
from efs.data.reading.formats import anndata, excel, matlab


@pytest.fixture
def in_process(monkeypatch):
    """Spares sound binary files the second or so that a process of their own costs."""

    def directly(read, opened, options, kind):
        with damage_reported(kind):
            return read(opened, options)

    for module in (anndata, excel, matlab):
        monkeypatch.setattr(module, "isolated", directly)
