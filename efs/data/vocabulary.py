"""What the usual column headings mean, however they are spelled."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache
from string import ascii_lowercase

LONGEST_HEADING = 80
BLANKS = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", "-", "--", "'--", ".", "~"}
# A class "-" may go with "+".
UNSTATED = (BLANKS - {"-"}) | {
    "[not available]",
    "[not applicable]",
    "[not evaluated]",
    "[unknown]",
    "[pending]",
    "[discrepancy]",
    "[completed]",
    "[null]",
    *(f".{letter}" for letter in ascii_lowercase + "_"),  # as Stata and SAS say why it is missing
}
SAMPLE_NAME = "sample name"  # the heading given to names that repeat


@lru_cache(maxsize=1 << 10)
def words(heading: str) -> str:
    """In lower case, with single spaces and no accents: SampleID and #sample.id are the same."""
    if heading.isascii() and heading.isalnum() and (heading.isupper() or heading.islower()):
        return heading[:LONGEST_HEADING].lower()  # as most of many thousand features are
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading[:LONGEST_HEADING])
    spaced = re.sub(r"#$", " number", spaced)
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", spaced.lower()))
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", plain)))


def find_heading(wanted: str, headings: Collection[str]) -> str | None:
    """The heading as given, or else the only one with the same words."""
    alike = [heading for heading in headings if words(heading) == words(wanted)]
    return wanted if wanted in headings else alike[0] if len(alike) == 1 else None


def look_like_ids(texts: Iterable[str]) -> bool:
    """A few plain words, such as blood and marrow, are kinds of something."""
    distinct = set(texts)
    numbered = sum(len(text) < 3 or any(map(str.isdigit, text)) for text in distinct)
    return len(distinct) > 10 or numbered > len(distinct) / 2


class Meaning:
    """`heading in meaning` holds when the heading's words fit the pattern."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._compiled = re.compile(pattern)

    @classmethod
    def any_of(cls, *meanings: "Meaning") -> "Meaning":
        return cls("|".join(meaning.pattern for meaning in meanings))

    def __contains__(self, heading: str) -> bool:
        return self._compiled.fullmatch(words(heading)) is not None


class Mention(Meaning):
    """`heading in mention` holds when the pattern is anywhere among the heading's words."""

    def __contains__(self, heading: str) -> bool:
        return self._compiled.search(words(heading)) is not None


_ID = r"( ?(ids?|identifi(er|cation)|names?|no|nr|num|number|code|bar ?code))?"
_SUBJECT = (
    r"subject|subj|patient|donor|individual|participant|person|animal|mouse|rat|volunteer"
    r"|proband|pa[cz]i?ente|pacjent|sujet|sujeto|spender|donneur|deelnemer|tier(nummer)?"
)
_FEATURE = (
    r"gene|probe|probe ?set|protein( group)?|peptide|transcript|feature|metabolite|compound"
    r"|biochemical|lipid( species)?|analyte|phosphosite|taxon"
    r"|otu|asv|mirna|entrez( ?gene)?|ensembl( gene)?|hugo|symbol|gene ?symbol|hugo symbol"
)
_CLASS = (
    r"class(es)?|labels?|group|condition|diagnosis|dx|outcome|target|phenotype|response|status"
    r"|disease( state)?|subtype|treatment|category|genotype|tissue|case control"
    r"|klasse|classe|clase|gruppe|groupe|grupo|gruppo|groep|diagnose|diagnosti(c|co)|diagnosi"
)
_OF_FEATURES = r"(?!protein group|(code|lipid|compound|chemical|metabolite|main|sub|super) class)"
_UNIT = r"(hours?|days?|weeks?|months?|years?|yrs?)"

CLASS = Meaning(r"class(es)?|class ?labels?|labels?")
UNQUALIFIED_CLASS = Meaning(_CLASS)  # "group", but not "age group" or "HIV status"
CLASS_LIKE = Meaning(rf"{_OF_FEATURES}(\w+ )?({_CLASS})|y|gnd|factors")
SAMPLE_ID = Meaning(rf"(samples?|specimen){_ID}")
SAMPLE_TYPE = Meaning(r"((sample|file|injection|well) ?)?type|task|content|role")
SUBJECT = Meaning(
    rf"(\w+ )?({_SUBJECT}){_ID}|(case|pat|pt) ?(id|no|nr|number)|pair{_ID}|u?subjid|pid|mrn"
)
FEATURE_ID = Meaning(
    rf"(pg )?({_FEATURE})s?{_ID}|id ref|(row )?m ?z|(seq|target|alignment|olink) ?id"
    r"|(modified|annotated|peptide) sequence|sequence modifications"
)
ACCESSION = Meaning(r"(.* )?accessions?( number)?|uni ?prot( ?(id|kb))?|majority protein ids")
ANY_ID = Meaning(
    r"(.* )?(ids?|identifier|bar ?code)|(row|record|serial|case|obs)( (no|number|names?))?"
    r"|no|nr|number|index|idx|name|unnamed 0|index level 0"
)
BATCH = Meaning(
    r"(.* )?(batch|site|cent(er|re)|hospital|lab|laboratory|plate|run|lane|flow ?cell|chip|slide"
    r"|instrument|scanner|platform|operator|cohort|study|experiment|plex|date|clinic|institution"
    rf"|mixture|location|city|country|zentrum|standort|klinik|charge|centro|hopital|ospedale|ziekenhuis"
    rf"|lote?)( day)?{_ID}"
)
DESIGN = Meaning(rf"split|fold|(\w+ )?(replicate|rep){_ID}|(run|injection|sample) order")
_ENDPOINT = r"(os|pfs|pfi|dfs|dfi|rfs|dss|dmfs|drfs|mfs|efs|ttp|fu|surv)"
TIME = Meaning(
    rf"({_ENDPOINT} ?)?(time|{_UNIT})( {_UNIT})?|(t|time) {_ENDPOINT}|os|pfs|dfs|rfs|dmfs"
    rf"|(\w+ ){{0,2}}(survival|follow ?up)( (time|in|{_UNIT}))*|({_UNIT}|time) (to|until) .*"
    rf"|{_ENDPOINT} .*(time|{_UNIT})|(event|relapse|recurrence) (time|{_UNIT}).*"
)
STATUS = Meaning(
    rf"(?!cell )(\w+ )?(event|cens(or(ed|ing)?)?|cnsr|survived|dead|death|died|deceased|alive)"
    r"( ?(status|1.*|observed))?"
    rf"|event \w+|fustat|e {_ENDPOINT}"
    rf"|({_ENDPOINT}|vital|.*survival) ?(status|event|ind)|os|pfs|pfi|dfs|dfi|rfs|dmfs"
)
_FACT = Meaning(
    rf"(patient |donor |gestational )?age( .*)?|sex|gender|(fe)?male|bmi|(body )?(weight|height)"
    rf"( [kc]?[gm])?|(.* )?{_UNIT}|{_UNIT} (to|since|from|of|after|post|until) .*"
    r"|time( ?point| to .*)?|(tumou?r )?(stage|grade|size)|(lymph )?nodes?"
    r"|visit|dose|rin|pmi|smok(er|ing)|library size|total reads|(sequencing|read) depth"
    r"|((log|ln|log10) ?)?(ic|ec|gi|ld) ?[59]0( .*)?|viability|mmse|moca|ecog|gleason"
    r"|qc (deviation|warning).*|.*norm scale.*|anml.*"
)
SAMPLE_FACT = Meaning.any_of(_FACT, TIME, STATUS)
OUTCOME = Meaning.any_of(CLASS_LIKE, STATUS, Meaning("value"))
SYMBOL = Meaning(r"(.* )?(gene ?)?symbols?|(.* )?gene ?names?|(pg )?genes?|hugo")
DESCRIPTION = Meaning(
    r"(?!sample )(.* )?(descriptions?|desc|title|definition|full name)|(gene )?product"
    r"|(.* )?(protein|metabolite|compound|chemical|biochemical) names?"
)
NAME = Meaning(r"name|label|target|assay|biochemical|metabolite|compound")
NAMELESS = BLANKS | {"---", "unknown", "no record"}
MASS = Meaning(r"(\w+ )?m ?z")
RETENTION = Meaning(r"(\w+ )?(rt|retention time)( min)?")
FEATURE_FACT = Meaning(
    r"chr|chrom|chromosome|start|end|stop|strand|position|(\w+ )?(length|width|biotype)|gene type"
    r"|gc( content)?|(\w+ )?(rt|ri|mass|mw|retention (time|index))( min)?|mol weight.*|charge"
    r"|(adj )?[pq] ?val(ue)?|p ?adj|fdr|log2? ?(fc|fold change)|fold change|base mean|pathway"
    r"|(\w+ )?sort ?order|pubchem|chemspider|taxonomy|score|code class|\w+ m ?z"
    r"|number psm|max pep prob|reference intensity"
)
SUMMARY = Meaning(r"(grand )?totals?|sum|mean|average|median|st ?dev")
# Rows that vendors put under the samples.
ASSAY_FACT = Meaning(r"[lu]?lo[dq]( .*)?|missing (data )?freq\w*|(qc )?(cv|rsd|sd)|units?")
# What a biologist would take for biology, however well it parts the samples.
CLINICAL = Mention(
    r"histo|subtyp|stag(e|ing)|grade|genotyp|mutation|strain|tissue|cell ?(type|line)|race|ethnic"
    r"|\b(sex|gender|age|er|pr|her2|[tnm]|ajcc|pam50|msi|title|source name|description)\b|therap"
    r"|diagnos|treat|disease|tumou?r|smok|diet|dose|type\b|score|cluster|louvain|leiden|phase"
    r"|anatom|\bbody\b|biops|primary|metasta"
)
UNKNOWN = Meaning(
    r"unk(nown)?|un(determined|classified|specified|assigned)|indeterminate|missing|tbd"
    r"|not (known|available|reported|applicable|evaluated|evaluable|determined|specified|done)"
    r"|unbekannt|inconnue?|desconocid[oa]|sconosciut[oa]|onbekend|k a|keine angabe"
    r"|(not|non|no|nao|nicht|niet|un|in) ?(evalu|assess|valut|avali|(aus|be)wert|beurteil)\w+"
)
SEX = Mention(r"\b(sexe?|sexo|gender|genre|genero|geschlecht|sesso|geslacht|(fe)?male|plec|kon)\b")
AGE = Mention(r"\b(age|alter|edad|eta|idade|leeftijd|alder|wiek|birth|born|dob|geburt\w*)\b")
# What a sample went through on its way to the instrument.
HANDLING = Mention(
    r"\b(rin|rqn|dv ?200|ha?emoly\w*|storage|stored|freez\w*|thaw\w*|isch\w*mi\w* time|pmi"
    r"|post ?mortem|(processing|centrifug\w*) (time|delay)|time to (processing|centrifug\w*)"
    r"|(run|injection|acquisition|extraction|sampling) (order|no|number|index))\b"
)
# What befell a subject later. An age or a date of that kind may follow from the outcome.
AFTERWARDS = Mention(
    r"\b(death|died|dod|relapse|recurrence|progression|metastasis|event|onset|last|follow ?up"
    r"|censor\w*|discharge|end|tod\w*|sterbe\w*|rezidiv\w*|deces|muerte|morte)\b"
)
SEXES = Meaning(
    r"[mfwhv]|(fe)?males?|(wo)?m[ae]n|boy|girl|x[xy]|homme|femme|femelle|mas[ck]ulin[eo]?"
    r"|fem[ei]nin[eo]?|m(a|ae)nnlich|weiblich|mann|frau|hombre|mujer|varon|macho|hembra|homem"
    r"|mulher|maschio|femmina|uomo|donna|vrouw"
)
CONTROL = Meaning(
    r"(.* )?(controls?|ctrl?|ctl|healthy|normal|benign|neg(ative)?|wt|wild ?type|untreated|placebo"
    r"|sham|vehicle|mock|baseline|alive|adjacent|unaffected|uninfected|free|no|not|never)( .*)?"
    r"|non.*|0|false|hc|nc|cn|n|con|low|before|pre"
)
CASE = Meaning(
    r"(.* )?(cases?|tumou?rs?|cancer|carcinoma|malignant|diseased?|pos(itive)?|patients?|impaired"
    r"|infected|affected|treated|dead|relapsed?|yes|ill|sick)( .*)?|1|true|high"
)
REFERENCE_GENE = Meaning(
    r"(?!mtbp)"  # a gene of its own, and not the mouse's TBP
    r"(hsa |hs |h|m)?(actb|b(eta)? ?actin|gapdh|b2m|hprt1?|rplp0|36b4|(rn|rna)?18 ?s( ?r ?rna|5"
    r"|n5)?"
    r"|tbp|gusb|ppia|pgk1|ywhaz|sdha|ubc|hmbs|rpl13a|polr2a|ipo8|pum1|u6( sn ?rna)?|rnu ?(6b?|44"
    r"|48)"
    r"|rnu6 [12]|snord ?(44|48))( (hs|mm|rn)\d+ \w\d)?"
)
