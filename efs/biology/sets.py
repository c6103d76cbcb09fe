"""Gene sets, in the GMT format: a line has an id, a title and the members, with tabs between."""

import gzip
from functools import cache
from typing import NamedTuple

from efs.biology.genes import ANNOTATION
from efs.errors import InputError


class GeneSet(NamedTuple):
    id: str
    name: str
    members: list[str]


def parse_gmt(content: bytes) -> list[GeneSet]:
    sets = []
    for line in content.decode("utf-8-sig", errors="replace").splitlines():
        id, title, *members = [cell.strip() for cell in f"{line}\t".split("\t")]
        if members := list(filter(None, members)):
            is_titled = title.lower() not in ("", "na") and not title.startswith("http")
            sets.append(GeneSet(id, title if is_titled else id, members))
    if not sets:
        raise InputError(
            "This holds no gene set. In a GMT file each line has a set's name, a description and "
            "then its genes, with tabs between them.",
            "gene_sets",
        )
    return sets


@cache
def shipped_sets() -> list[GeneSet]:
    names = "hallmark_human.gmt.gz", "reactome_human.gmt.gz"
    return [
        s for name in names for s in parse_gmt(gzip.decompress((ANNOTATION / name).read_bytes()))
    ]
