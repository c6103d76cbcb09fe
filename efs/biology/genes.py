"""Which human gene a name stands for. The table is read only when a name could be one."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import pandas as pd

ANNOTATION = files("efs.biology") / "annotation"
_IDS = {
    "ensembl": re.compile(r"(?<![A-Za-z0-9])ENSG\d{11}"),
    "uniprot": re.compile(
        r"(?<![A-Za-z0-9])([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d([A-Z][A-Z\d]{2}\d){1,2})(?![A-Za-z0-9])"
    ),
}
_ENTREZ = re.compile(r"^\d+$")
_SYMBOL = re.compile(r"[A-Z][A-Za-z\d.-]{1,14}")
_SEVERAL = re.compile(r"\s*(?:;|///|\|)\s*")
_SAMPLED = 50


@cache
def _genes() -> pd.DataFrame:
    with (ANNOTATION / "genes_human.tsv.gz").open("rb") as file:
        return pd.read_csv(file, sep="\t", compression="gzip", dtype=str, na_filter=False)


@cache
def _symbols_by(column: str) -> dict[str, str]:
    """In upper case. A name that several genes share stands for none."""
    genes = _genes()
    found: dict[str, str] = {}
    for symbol, names in zip(genes["symbol"].tolist(), genes[column].tolist(), strict=True):
        for name in filter(None, names.upper().split("|")):
            found[name] = symbol if found.get(name, symbol) == symbol else ""
    return found


def symbols_of_ids(names: Sequence[str], are_entrez: bool = False) -> list[str] | None:
    """None unless most are Ensembl or UniProt ids. Any number could pass for an Entrez id."""
    some = names[:: len(names) // _SAMPLED + 1]
    for column, pattern in (_IDS | {"entrez": _ENTREZ} if are_entrez else _IDS).items():
        if sum(pattern.search(name) is not None for name in some) > len(some) / 2:
            symbols = _symbols_by(column)
            return [
                symbols.get(found[0], "") if found else "" for found in map(pattern.search, names)
            ]
    return None


def full_names(symbols: Sequence[str]) -> list[str]:
    names = _genes().set_index("symbol")["name"]
    return names.reindex(symbols).fillna("").tolist()


def approved(name: str) -> str:
    """Today's symbol for an id, a symbol, a previous one or an alias; else empty."""
    first = _SEVERAL.split(name.strip())[0].upper()
    if first in (symbols := _symbols_by("symbol")):
        return symbols[first]
    for column, pattern in _IDS.items():
        if (found := pattern.search(name)) and (symbol := _symbols_by(column).get(found[0])):
            return symbol
    return _symbols_by("previous").get(first, _symbols_by("aliases").get(first, ""))


def genes_of(features: Sequence[str], symbols: Sequence[str]) -> list[str]:
    """Each feature's approved symbol; empty for what is no human gene."""
    if not may_be_genes(features, symbols):
        return [""] * len(features)
    named = zip(features, symbols, strict=True)
    return [approved(symbol or re.sub(r"__\d+$", "", name)) for name, symbol in named]


def may_be_genes(features: Sequence[str], symbols: Sequence[str]) -> bool:
    """By their looks alone."""
    step = len(features) // _SAMPLED + 1
    some = [symbol or name for name, symbol in zip(features[::step], symbols[::step], strict=True)]
    fitting = [
        n for n in some if _SYMBOL.fullmatch(_SEVERAL.split(n)[0]) or _IDS["ensembl"].search(n)
    ]
    return len(fitting) > len(some) / 4


def record_url(feature: str, symbol: str) -> str:
    """Of its public record; empty if it has none. Only a known id or symbol is ever in it."""
    if not (gene := genes_of([feature], [symbol])[0]):
        return ""
    protein = _IDS["uniprot"].search(feature)
    if protein and _symbols_by("uniprot").get(protein[0]) == gene:
        return f"https://www.uniprot.org/uniprotkb/{protein[0]}"
    number = _genes().set_index("symbol").loc[gene, "hgnc"]
    return f"https://www.genenames.org/data/gene-symbol-report/#!/hgnc_id/HGNC:{number}"
