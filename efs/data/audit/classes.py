"""Classes that are too small."""

from collections import Counter
from collections.abc import Iterator

from efs.errors import Finding
from efs.wording import counted, listed, quoted

TINY_CLASS = 5


def class_findings(sizes: Counter[str]) -> Iterator[Finding]:
    if single := [name for name, size in sizes.items() if size == 1]:
        yield Finding(
            "lone-sample",
            f"Only one sample is of class {listed(single, last='or')}. One sample cannot be both "
            f"learned from and tested, so {'it is' if len(single) == 1 else 'these are'} left out "
            "of the analysis.",
        )
    if tiny := [
        f"{quoted(name)} has {size}" for name, size in sizes.items() if 1 < size < TINY_CLASS
    ]:
        yield Finding(
            "tiny-class",
            f"Very few samples in {counted(len(tiny), 'class', 'classes')}: {', '.join(tiny[:8])}. "
            "One sample more or less can change the panel and its accuracy a great deal. They "
            "are kept; consider merging or dropping such classes.",
        )
