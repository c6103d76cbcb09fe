"""Remembering the latest result under each name, for as long as its inputs stay the same."""

from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Memo:
    """It takes no lock: two threads may both do the work, and either result serves."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[tuple, Any]] = {}

    def get(self, name: str, given: tuple, make: Callable[[], Result]) -> Result:
        kept = self._kept.get(name)
        if kept is None or kept[0] != given:
            kept = self._kept[name] = given, make()
        return kept[1]

    def clear(self) -> None:
        self._kept.clear()
