"""Which gene a name stands for. A species' table is read only when a name could be in it."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import pandas as pd

from efs.biology.species import RODENTS, Species

ANNOTATION = files("efs.biology") / "annotation"
SEVERAL = re.compile(r"\s*(?:;|///|\|)\s*")  # between the genes of one probe or protein group
_ENSEMBL = re.compile(r"(?<![A-Za-z0-9])ENS([A-Z]{3})?G\d{11}")
_ENSEMBL_SPECIES: dict[str | None, Species] = {None: "human", "MUS": "mouse", "RNO": "rat"}
_UNIPROT = re.compile(
    r"(?<![A-Za-z0-9])([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d([A-Z][A-Z\d]{2}\d){1,2})(?![A-Za-z0-9])"
)
_IDS = {"ensembl": _ENSEMBL, "uniprot": _UNIPROT}
_ENTREZ = re.compile(r"^\d+$")
_SYMBOL = re.compile(r"[A-Za-z][A-Za-z\d.-]{1,14}")
_NUMBERED = re.compile(r"[A-Za-z]\d+")  # F2 and C3 are genes, but more often columns or carnitines
_TELLING_ALIAS = re.compile(r"(?=.*\d).{4,}")  # HER2 is a gene, while ADP and SAM may not be
_JUDGED = 5000  # names, evenly spread, by which a table is judged


@cache
def _table(name: str) -> pd.DataFrame:
    with (ANNOTATION / name).open("rb") as file:
        return pd.read_csv(file, sep="\t", compression="gzip", dtype=str, na_filter=False)


@cache
def _genes(species: Species) -> pd.DataFrame:
    if species == "human":
        return _table("genes_human.tsv.gz")
    pairs = _table("orthologues.tsv.gz")
    return pairs[pairs["species"] == species]


@cache
def _index(species: Species, key: str, value: str = "symbol") -> dict[str, tuple[str, ...]]:
    """Map each entry of one column, in upper case, to what another column has beside it."""
    genes = _genes(species)
    found: dict[str, tuple[str, ...]] = {}
    if key not in genes:
        return found
    for entries, text in zip(genes[key].tolist(), genes[value].tolist(), strict=True):
        for entry in entries.upper().split("|") if entries and text else ():
            if text not in (earlier := found.get(entry, ())):
                found[entry] = (*earlier, text)
    return found


def _only(symbols: Sequence[str]) -> str:
    return symbols[0] if len(symbols) == 1 else ""


def meanings(name: str, species: Species) -> tuple[str, ...]:
    """List the genes that a symbol or an id, or else a previous symbol or an alias, can mean."""
    if species == "none":
        return ()
    key = name.strip().upper()
    if found := _index(species, "symbol").get(key):
        return found
    for column, pattern in _IDS.items():
        if (id := pattern.search(key)) and (found := _index(species, column).get(id[0])):
            return found
    return _index(species, "previous").get(key) or _index(species, "aliases").get(key, ())


def approved(name: str, species: Species) -> str:
    """Give today's symbol for a name, or an empty text unless the name means exactly one gene."""
    return _only(meanings(name, species))


def orthologues(gene: str, species: Species, other: Species) -> tuple[str, ...]:
    """List the genes of the other species that correspond to one with this approved symbol."""
    if "none" in (species, other) or not gene:
        return ()
    if species == other:
        return (gene,)
    if species == "human":
        return _index(other, "human_symbol").get(gene.upper(), ())
    # The orthologues' table is older than the human one, so some of its symbols have changed.
    then = _index(species, "symbol", "human_symbol").get(gene.upper(), ())
    if other == "human":
        return tuple(dict.fromkeys(approved(symbol, "human") or symbol for symbol in then))
    found = dict.fromkeys(each for human in then for each in orthologues(human, "human", other))
    return (gene,) if gene in found else tuple(found)


def genes_of(features: Sequence[str], symbols: Sequence[str], species: Species) -> list[str]:
    """Give each feature's approved symbol, or an empty text if it is no known gene."""
    return [
        approved(_first_name(name, symbol), species) or approved(name, species)
        if species != "none"
        else ""
        for name, symbol in zip(features, symbols, strict=True)
    ]


def _first_name(feature: str, symbol: str) -> str:
    return SEVERAL.split(symbol or re.sub(r"__\d+$", "", feature))[0]


def species_of(features: Sequence[str], symbols: Sequence[str] = ()) -> Species:
    """Judge a table's names as a whole, since a single one can be a gene by chance."""
    step = len(features) // _JUDGED + 1
    if species := _species_of_ids(features[::step]):
        return species
    names = [name for name in symbols[::step] if name] or features[::step]
    fewest = len(names) / 10  # a few genes among numbered columns make no table of genes
    names = [_first_name(name, "") for name in names if not _NUMBERED.fullmatch(name)]
    fitting = [name for name in names if _SYMBOL.fullmatch(name)]
    # A third leaves room for unnamed loci and for antibodies. Lower case is also the zebrafish's.
    needed = max(len(names) * (3 / 4 if all(map(str.islower, fitting)) else 1 / 3), fewest)
    if len(fitting) <= needed:
        return "none"
    if sum(name == name.capitalize() != name.upper() for name in fitting) > len(fitting) / 2:
        counts = {each: sum(bool(meanings(name, each)) for name in fitting) for each in RODENTS}
    else:
        counts = {"human": sum(map(_is_surely_human, fitting))}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] > needed else "none"


def _is_surely_human(name: str) -> bool:
    columns = ["symbol", "previous", "aliases"] if _TELLING_ALIAS.fullmatch(name) else ["symbol"]
    return any(name.upper() in _index("human", column) for column in columns)


def _species_of_ids(names: Sequence[str]) -> Species | None:
    """An Ensembl id spells out its species, and a UniProt id is looked up among the human ones."""
    codes = [found[1] for found in map(_ENSEMBL.search, names) if found]
    if len(codes) > len(names) / 2:
        return _ENSEMBL_SPECIES.get(max(dict.fromkeys(codes), key=codes.count), "none")
    proteins = [found[0] for found in map(_UNIPROT.search, names) if found]
    if len(proteins) > len(names) / 2:
        known = _index("human", "uniprot")
        return "human" if sum(id in known for id in proteins) > len(proteins) / 2 else None
    return None


def symbols_of_ids(
    ids: Sequence[str], species: Species | None, are_entrez: bool
) -> tuple[list[str], Species]:
    """Find the ids' symbols, and their species unless that is given.

    Any number could pass for an Entrez id, so the caller has to know that they are.
    """
    some = ids[:: len(ids) // _JUDGED + 1]
    for column, pattern in (_IDS | {"entrez": _ENTREZ} if are_entrez else _IDS).items():
        if sum(pattern.search(id) is not None for id in some) <= len(some) / 2:
            continue
        if species is None and column == "entrez":
            every: tuple[Species, ...] = ("human", *RODENTS)
            species = max(every, key=lambda each: len(_index(each, column).keys() & some))
        if (species := species or _species_of_ids(some) or "none") == "none":
            break
        symbols = _index(species, column)
        found = map(pattern.search, ids)
        return [_only(symbols.get(id[0], ())) if id else "" for id in found], species
    return [], "none"


def full_names(symbols: Sequence[str]) -> list[str]:
    """Spell out human symbols."""
    return _genes("human").set_index("symbol")["name"].reindex(symbols).fillna("").tolist()


def record_url(feature: str, symbol: str, species: Species) -> str:
    """Link to a feature's public record, if it has one. Only a known id is ever in the link."""
    gene = genes_of([feature], [symbol], species)[0].upper()
    if species in RODENTS:
        if numbers := _index(species, "symbol", "entrez").get(gene):
            return f"https://www.ncbi.nlm.nih.gov/gene/{numbers[0]}"
        id = _ENSEMBL.search(feature)
        return f"https://www.ensembl.org/id/{id[0]}" if id else ""
    if not gene:
        return ""
    protein = _UNIPROT.search(feature)
    if protein and approved(protein[0], species).upper() == gene:
        return f"https://www.uniprot.org/uniprotkb/{protein[0]}"
    number = _index(species, "symbol", "hgnc")[gene][0]
    return f"https://www.genenames.org/data/gene-symbol-report/#!/hgnc_id/HGNC:{number}"
