"""What the usual column headings mean, however they are spelled."""

import re
from collections.abc import Collection
from functools import lru_cache

LONGEST_HEADING = 80
BLANKS = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", "-", "--", "."}
SAMPLE_NAME = "sample name"  # the heading given to names that repeat


@lru_cache(maxsize=1 << 10)
def words(heading: str) -> str:
    """In lower case with single spaces: SampleID, sample_id and #Sample.ID are the same."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading[:LONGEST_HEADING])
    spaced = re.sub(r"#$", " number", spaced)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def find_heading(wanted: str, headings: Collection[str]) -> str | None:
    """The heading as given, or else the only one with the same words."""
    alike = [heading for heading in headings if words(heading) == words(wanted)]
    return wanted if wanted in headings else alike[0] if len(alike) == 1 else None


class Meaning:
    """`heading in meaning` holds when the heading's words fit the pattern."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)

    @classmethod
    def any_of(cls, *meanings: "Meaning") -> "Meaning":
        return cls("|".join(meaning._pattern.pattern for meaning in meanings))

    def __contains__(self, heading: str) -> bool:
        return self._pattern.fullmatch(words(heading)) is not None


_ID = r"( ?(ids?|identifier|names?|no|nr|num|number|code|barcode))?"
_SUBJECT = r"subject|subj|patient|donor|individual|participant|person|animal|mouse|rat|volunteer"
_FEATURE = (
    r"gene|probe|probe ?set|protein|peptide|transcript|feature|metabolite|compound|biochemical"
    r"|otu|asv|mirna|entrez( ?gene)?|ensembl( gene)?|hugo|symbol|gene ?symbol|hugo symbol"
)
_CLASS = (
    r"class(es)?|labels?|group|condition|diagnosis|dx|outcome|target|phenotype|response|status"
    r"|disease( state)?|subtype|treatment|category|genotype|tissue"
)

CLASS = Meaning(r"class(es)?|class ?labels?|labels?")
CLASS_LIKE = Meaning(rf"(\w+ )?({_CLASS})|y|gnd")
SAMPLE_ID = Meaning(rf"(samples?|specimen){_ID}")
SUBJECT = Meaning(rf"(\w+ )?({_SUBJECT}){_ID}|case ?(id|no|number)|pair{_ID}|u?subjid|ptid")
FEATURE_ID = Meaning(rf"({_FEATURE})s?{_ID}|id ref|(row )?m ?z")
ANY_ID = Meaning(
    r"(.* )?(ids?|identifier)|(row|record|serial|case|obs)( (no|number|names?))?"
    r"|no|nr|number|index|idx|name|unnamed 0|index level 0"
)
BATCH = Meaning(
    r"(.* )?(batch|site|cent(er|re)|hospital|lab|laboratory|plate|run|lane|flow ?cell|chip|slide"
    rf"|instrument|scanner|platform|operator|cohort|study|experiment|plex|date)( day)?{_ID}"
)
DESIGN = Meaning(rf"split|fold|(\w+ )?(replicate|rep){_ID}|(run|injection|sample) order")
SYMBOL = Meaning(r"(.* )?(gene ?)?symbols?|(.* )?gene ?names?|genes?|hugo")
DESCRIPTION = Meaning(r"(.* )?(description|desc|title|definition|protein names?|product)")
FEATURE_FACT = Meaning(
    r"chr|chrom|chromosome|start|end|stop|strand|position|(\w+ )?(length|width|biotype)|gene type"
    r"|gc( content)?|(\w+ )?(rt|ri|mass|mw|retention (time|index))( min)?|mol weight.*|charge"
    r"|(adj )?[pq] ?val(ue)?|p ?adj|fdr|log2? ?(fc|fold change)|fold change|base mean|pathway"
    r"|(\w+ )?sort ?order|pubchem|chemspider|taxonomy"
)
SUMMARY = Meaning(r"(grand )?totals?|sum|mean|average|median|st ?dev")
