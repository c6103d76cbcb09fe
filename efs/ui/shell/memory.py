"""How much memory a browser's work holds."""

import gc
import sys
from types import FunctionType, MethodType, ModuleType

import numpy as np
import pandas as pd

_SHARED = (type, ModuleType, FunctionType, MethodType)  # these lead to the whole program
_BY_PARTS = (pd.DataFrame, pd.Series, pd.Index)  # whose own size includes their arrays


def held_bytes(*roots: object) -> int:
    """Walk a level at a time, since every job waits for this. Most objects are only names."""
    seen: set[int] = set()
    level = list(roots)
    total = 0
    while level:
        by_id = dict(zip(map(id, level), level, strict=True))
        new = [by_id[key] for key in by_id.keys() - seen]
        seen.update(by_id)
        total += sum(item.__sizeof__() for item in new if type(item) is str)
        own = [item for item in new if type(item) is not str and not isinstance(item, _SHARED)]
        total += sum(sys.getsizeof(item) for item in own if not isinstance(item, _BY_PARTS))
        level = gc.get_referents(*own) + [item.base for item in own if isinstance(item, np.ndarray)]
    return total
