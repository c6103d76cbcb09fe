"""How large a file may be. docs/formats.md states the same figures."""

from efs.errors import InputError

MAX_BYTES = 2_000_000_000  # after unpacking
MAX_CELLS = 100_000_000
MAX_LINES = 1_000_000  # rows, and likewise columns
MAX_SAMPLES = 50_000
MAX_CLASSES = 100
MAX_TABLES = 30  # a saved study has one bit of a 32-bit number for each
WAY_OUT = "Keep fewer samples or features, and load it again."


def check_bytes(size: float) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file is too large: it holds, or unpacks to, more than the limit of "
            f"{MAX_BYTES / 1e9:g} GB. {WAY_OUT}"
        )


def check_cells(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"The table is too large: the limit is {MAX_CELLS:,} cells. {WAY_OUT}")


def check_samples(samples: int) -> None:
    if samples > MAX_SAMPLES:
        raise InputError(
            f"The table has {samples:,} samples, and the limit is {MAX_SAMPLES:,}. If these are "
            "features, say which way round the table is; otherwise keep fewer.",
            "samples_in",
        )


def check_shape(rows: int, columns: int) -> None:
    if max(rows, columns) > MAX_LINES:
        raise InputError(
            f"The table is too large: the limit is {MAX_LINES:,} rows or columns. {WAY_OUT}"
        )
    check_cells(int(rows) * int(columns))
