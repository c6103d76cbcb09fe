"""The one way that kernels are compiled."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

# Serial and `nogil`: folds run in threads, where Numba's `parallel=True` can abort the process.
# The fast-math flags let sums vectorise, but leave NaN and infinity their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    # A kernel that is called rather than inlined exists in several copies, whose sums are ordered
    # differently. Which one ran would depend on the cache, and the first run differ from the rest.
    "forceinline": True,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
}
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_EDITION = sha256(_SOURCES).hexdigest()[:8]


def compiled(function: Kernel, **options: Any) -> Kernel:
    # Numba's cache goes by this name, and would notice a change only in the kernel's own file.
    function.__qualname__ += f"_{_EDITION}"
    try:
        return cast(Kernel, numba.njit(cache=True, **_OPTIONS, **options)(function))
    except RuntimeError:  # no folder is writable, so each process compiles for itself
        return cast(Kernel, numba.njit(**_OPTIONS, **options)(function))


def inner(function: Kernel) -> Kernel:
    """For a kernel that Python never calls, which compiles in half the time."""
    return compiled(function, no_cpython_wrapper=True)
