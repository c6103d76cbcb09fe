"""Multi-layer perceptrons with embedded feature selection.

The names in `__all__` are the public interface; everything else may change.
"""

from importlib import import_module
from typing import Any

__version__ = "3.0.0"

# Imported on first use, so that `efs --help` does not wait for Numba and scikit-learn.
_HOMES = {
    "EFSClassifier": "efs.methods.selectors",
    "EFSRegressor": "efs.methods.selectors",
    "EFSSelector": "efs.methods.selectors",
    "FisherSelector": "efs.methods.selectors",
    "MLPEFSClassifier": "efs.methods.classifiers",
    "SCGClassifier": "efs.methods.classifiers",
    "SVMRFESelector": "efs.methods.selectors",
    "load_study": "efs.bundle",
    "make_xor1": "efs.data.synthetic",
    "read_dataset": "efs.data.load",
    "read_signature": "efs.data.signatures",
    "run_study": "efs.study.run",
    "save_study": "efs.bundle",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'efs' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
