"""Pair the ids of one file with those of another."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache

from efs.data.names import repeated
from efs.data.vocabulary import ANY_ID, SAMPLE_ID, SUBJECT, Meaning

EXTENSIONS = re.compile(
    r"(\.(bam|sam|cram|fastq|fq|cel|raw|mzml|mzxml|txt|tsv|csv|d|gz|wiff|rcc|fcs))+$", re.I
)
MOST_PARTS = 16
TCGA = re.compile(r"(TCGA[-._]\w\w[-._]\w{4})[-._](\d\d)", re.IGNORECASE)
HEADINGS = Meaning.any_of(ANY_ID, SAMPLE_ID, SUBJECT)
Keys = Callable[[str], set]


def match_ids(ours: Iterable[str], theirs: Iterable[str], patients: bool = False) -> dict[str, str]:
    """Each of our ids that has a partner: the same id, or else the only near miss on both sides.

    If theirs are `patients`, one of them may be inside several of ours.
    """
    ours = set(ours) - {""}
    theirs = set(theirs) - {""}
    pairs = {name: name for name in ours & theirs}
    right = {name for name in theirs if name not in HEADINGS}
    twins = confusable(ours) | confusable(theirs)

    def unique(our_keys: Keys, their_keys: Keys, shared: bool = False) -> dict[str, str]:
        spare = right if shared else right - set(pairs.values())
        found = _only_partners(ours - set(pairs), spare, our_keys, their_keys, shared)
        return {our: their for our, their in found.items() if twins.isdisjoint((our, their))}

    pairs |= unique(_spellings, _spellings)
    # Among ids that match as they are, S11_blank is something other than S11.
    if patients or len(pairs) <= len(ours) / 2:
        found = unique(_pieces, _whole, patients).items()
        pairs |= _undisputed(found, theirs)
        found = {their: our for our, their in unique(_whole, _pieces).items()}.items()
        pairs |= {our: their for their, our in _undisputed(found, ours).items()}
    return pairs


def confusable(names: Collection[str]) -> set[str]:
    """Those that R would write alike, as it does CD34+ and CD34-."""
    twins = set(repeated(rewritten for name in names for rewritten in _as_in_r(name)))
    return {name for name in names if _as_in_r(name) & twins} if twins else set()


def is_normal_tissue(name: str) -> bool:
    """By the sample type in a TCGA bar code."""
    return (code := TCGA.match(name)) is not None and int(code[2]) >= 10


def _only_partners(
    left: set[str], right: set[str], our_keys: Keys, their_keys: Keys, shared: bool
) -> dict[str, str]:
    if not left or not right:
        return {}
    owners = defaultdict(set)
    for name in right:
        for key in their_keys(name):
            owners[key].add(name)
    partners = {name: set().union(*(owners[key] for key in our_keys(name))) for name in left}
    suitors = Counter(partner for found in partners.values() for partner in found)
    single = ((name, *found) for name, found in partners.items() if len(found) == 1)
    return {name: partner for name, partner in single if shared or suitors[partner] == 1}


def _undisputed(pairs: Iterable[tuple[str, str]], short: Collection[str]) -> dict[str, str]:
    """Of long ids with the short one inside. KO_WT_1 is not WT_1, if other short ids have KO."""
    pairs = [(long, name) for long, name in pairs if _parts(long) != _parts(name)]
    if not pairs:
        return {}
    in_use = {part for name in short if name not in HEADINGS for part in _parts(name)}
    added = [{*_parts(long)} - {*_parts(name)} for long, name in pairs]
    usual = set.intersection(*added) if len(pairs) > len(short) / 2 else set()
    telling = {part for part in in_use - usual if not part.isdecimal()}
    return dict(pair for pair, more in zip(pairs, added, strict=True) if not more & telling)


def _as_in_r(name: str) -> set[str]:
    """As its make.names() rewrites a column's heading."""
    return {re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else "X" + name)}


def _spellings(name: str) -> set:
    """All at once, so that an id with one partner by each has no single one."""
    file = re.split(r"[/\\]", name)[-1] if EXTENSIONS.search(name) else name
    return _as_in_r(name) | _respelled(name) | _respelled(file)


@lru_cache(maxsize=256)
def _respelled(name: str) -> set[tuple[str, ...]]:
    """The same letters and numbers, whatever the case, punctuation, zeros in front or R's X."""
    name = re.sub(r"^X(?=[\d._])", "", EXTENSIONS.sub("", name)).casefold()
    runs = re.findall(r"\d+|[^\W\d_]+|\+", name)
    return {tuple(run.lstrip("0") or "0" for run in runs)} if runs else set()


def _parts(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+|\+", name.casefold())[-MOST_PARTS:])


@lru_cache(maxsize=256)
def _whole(name: str) -> set[tuple[str, ...]]:
    # A small number inside a longer name is more likely a replicate than an id.
    return set() if re.fullmatch(r"[\d\W]{0,3}", name) else {_parts(name)}


@lru_cache(maxsize=256)
def _pieces(name: str) -> set[tuple[str, ...]]:
    """Such as "SRR1" in "out/SRR1_sorted.bam", but not in "SRR12"."""
    parts = _parts(name)
    return {parts[a:b] for a in range(len(parts)) for b in range(a + 1, len(parts) + 1)}
