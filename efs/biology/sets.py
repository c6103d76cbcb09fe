"""Gene sets, in the GMT format: a line has a name, a description and members, with tabs between."""

import gzip
import re
import sys
from collections import Counter
from functools import cache
from typing import NamedTuple

from efs.biology.genes import ANNOTATION
from efs.errors import InputError

MAX_BYTES = 50_000_000  # after unpacking; all of MSigDB takes about 30 MB
MAX_SETS = 50_000
MAX_MEMBERS = 5_000_000  # of all sets together
_ACCESSION = re.compile(r"[A-Za-z:_-]*\d{3,}|HALLMARK_\w+")  # which a description spells out


class GeneSet(NamedTuple):
    id: str
    name: str
    members: list[str]


def check_gmt_size(size: float, sets: int = 0, members: int = 0) -> None:
    if size > MAX_BYTES or sets > MAX_SETS or members > MAX_MEMBERS:
        raise InputError(
            f"This is too large. A GMT file may hold {MAX_BYTES / 1e6:g} MB after unpacking, "
            f"{MAX_SETS:,} sets and {MAX_MEMBERS:,} genes in all. Keep fewer sets.",
            "gene_sets",
        )


def parse_gmt(content: bytes) -> list[GeneSet]:
    """A set keeps its name, unless that is an accession and it has a description of its own."""
    lines = max(content.count(b"\n"), content.count(b"\r"))
    check_gmt_size(len(content), lines, content.count(b"\t") - lines)
    sets = []
    for line in content.removeprefix(b"\xef\xbb\xbf").splitlines():
        cells = f"{line.decode(errors='replace')}\t".split("\t")
        id, title, *members = [sys.intern(cell.strip()) for cell in cells]
        if members := list(filter(None, members)):
            sets.append(GeneSet(id, title, members))
    if not sets:
        raise InputError(
            "This holds no gene set. In a GMT file each line has a set's name, a description and "
            "then its genes, with tabs between them.",
            "gene_sets",
        )
    uses = Counter(each.name for each in sets)
    return [
        each if uses[each.name] == 1 and _is_spelt_out(each) else each._replace(name=each.id)
        for each in sets
    ]


def _is_spelt_out(gene_set: GeneSet) -> bool:
    id, title, _ = gene_set
    is_title = title.lower() not in ("", "na") and not title.startswith("http")
    return is_title and bool(_ACCESSION.fullmatch(id))


@cache
def shipped_sets() -> list[GeneSet]:
    names = "hallmark_human.gmt.gz", "reactome_human.gmt.gz"
    return [
        s for name in names for s in parse_gmt(gzip.decompress((ANNOTATION / name).read_bytes()))
    ]
