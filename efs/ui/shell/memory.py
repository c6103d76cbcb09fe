"""How much memory a browser's work holds."""

import gc
import sys
from types import FunctionType, MethodType, ModuleType

import numpy as np
import pandas as pd

_SHARED = (type, ModuleType, FunctionType, MethodType)  # these lead to the whole program
_BY_PARTS = (pd.DataFrame, pd.Series, pd.Index)  # whose own size includes their arrays


def held_bytes(*roots: object) -> int:
    seen = set()
    waiting = list(roots)
    total = 0
    while waiting:
        item = waiting.pop()
        if id(item) not in seen and not isinstance(item, _SHARED):
            seen.add(id(item))
            total += sys.getsizeof(item) * (not isinstance(item, _BY_PARTS))
            waiting += [item.base] if isinstance(item, np.ndarray) else gc.get_referents(item)
    return total
