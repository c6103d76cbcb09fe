"""Saving a study from the command line, without losing another."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from efs.errors import InputError, flag
from efs.wording import listed

if TYPE_CHECKING:
    from efs.study.study import Study


def spare_later_work(output: str | None, option: str, new: Study | None = None) -> None:
    """Refuse to replace a study whose validations or bridge the new one would not have."""
    if output is None or not Path(output).is_file():
        return
    from efs.bundle import load_study

    try:
        old = load_study(output)
    except InputError:
        return
    kept = [each.name for each in new.validations] if new else []
    lost = [each.name for each in old.validations if each.name not in kept]
    held = [f"a validation in {listed(lost)}"] if lost else []
    if old.bridge and not (new and new.bridge):
        held.append(f"a bridge to {old.bridge.source.name}")
    if held:
        raise InputError(
            f"{output} holds {' and '.join(held)}, which the new study would not have. Give "
            f"{flag(option)} another name, or delete {output} first."
        )


def save(study: Study, path: str) -> None:
    from efs.bundle import save_study

    save_study(study, path)
    print(f"Saved {path}; unzip it and open report.html.", file=sys.stderr)
