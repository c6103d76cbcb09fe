"""Which endpoint a heading speaks of, and which of a status's codes are events."""

import re

import numpy as np

from efs.data.facts.column import Fact
from efs.data.facts.numbers import MOSTLY
from efs.data.options import NeedsChoice
from efs.data.vocabulary import Meaning, Mention, words
from efs.wording import listed, quoted

MOST_CODES = 6
_DEAD = (
    r"\b(dead|died|deaths?|deceased|expired|dod|doc|dwd|tot|tod|morte?s?|morta|morto|obito|exitus)\b"
    r"|mortal|storben|sterbe|todes|\bdece[sd]|\bmuert|fallec|defunc|overle[d]|overlijden|умер|смерт|死"
)
_ALIVE = (
    r"\b(alive|living|surviv(ed|ors?|ing)|ned|awd|lebt|lebend\w*|am leben|uberlebt|vivante?s?|en "
    r"vie"
    r"|viv[oa]s?|vivente|levend|in leven)\b|\bжив|存活|^生存$"
)
_RELAPSE = r"relaps|recur|re[cz]idiv|rechute|recaid|рецидив|复发"
_SURVIVAL = r"surviv|\bsurv|uberleb|ueberleb|survie|superviv|sobreviv|sopravviv|overlev|выжив|生存"
# In this order, as "disease-specific death" is no overall survival.
ENDPOINTS = {
    "dss": Mention(r"\b(dss|css|bcss|dod)|specific"),
    "pfs": Mention(r"\b(pfs|pfi|ttp)|progre"),
    "dfs": Mention(r"\b(dfs|dfi)|(disease|krankheits|tumou?r) ?fre[ei]"),
    "dmfs": Mention(r"\b(dmfs|drfs|mfs|dm\b)|metasta"),
    "rfs": Mention(rf"\b(rfs|rfi|bcr)|{_RELAPSE}"),
    "efs": Mention(r"\befs|event free"),
    "os": Mention(
        rf"\bos(\b|time|month|day|stat|event|cens)|overall|vital|gesamt|{_DEAD}|{_ALIVE}"
    ),
}
SURVIVAL = Mention(_SURVIVAL)
DEAD = Mention(_DEAD)
ALIVE = Mention(_ALIVE)
ILL = Mention(rf"{_RELAPSE}|progre|metasta|\b(event|ereignis|evenement|evento|awd)\b|with disease")
CENSORED = Mention(r"\bcens|cnsr|zensiert|\blost\b")
_WITHDRAWN = Mention(r"withdr[ae]w|\bdrop(ped)? ?out|\bltfu\b|emigr|\bmoved\b")
_COMPETING = Mention(r"\bcompeting|konkurr")
NO_COMPETING = ""  # every code but the event's is a censoring
NEGATED = Mention(
    r"\b(no|not|non|without|kein\w*|nicht|ohne|sans|pas|sin|senza|sem|geen)\b|fre[ei]"
)
OTHER_CAUSE = Mention(r"\b(other|unrelated|doc|ander\w*|autres?|otras?|without|free)\b")
HEDGED = Mention(r"presum|probabl|possibl|maybe|suspect|likely|vermut")
YES = Meaning("1|yes|y|true|t|ja|j|oui|si|sim|да|是")
NO = Meaning("0|no|n|false|f|nein|non|nao|nee|нет|否")
# A heading that says no more than that it is a status.
PLAIN_STATUS = Meaning(
    r"((patient|follow ?up|fu|last|current|final|surv\w*) ?)*"
    r"(status|stat|statut|estado|stato|outcome|events?|ereignis|evenement|evento|delta)"
    r"( (observed|indicator|flag|at .*|[01] .*))?"
)
OF_AN_EVENT = Mention(r"\b(event|ereignis|evenement|evento)")
_LEGEND = re.compile(r"(\w+) ?[=:] ?([^\W\d][^,;=:()\d]*)|([^\W\d]+) ?[=:] ?(\d)")


def endpoint_of(heading: str) -> str | None:
    return next((name for name, mention in ENDPOINTS.items() if heading in mention), None)


def status_endpoint(status: Fact) -> str | None:
    """By its heading, or else by its words."""
    if named := endpoint_of(status.heading):
        return named
    said = {endpoint_of(code) for code in status.levels} - {None}
    return said.pop() if len(said) == 1 else None


def is_status(fact: Fact) -> bool:
    """Whether its words, or its heading with plain codes, say who had an event."""
    if not 0 < len(fact.levels) <= MOST_CODES:
        return False
    heading = fact.heading
    known = [code for code in fact.levels if _says_event(code, "os") is not None or code in ILL]
    if len(known) > 1 and np.isin(fact.codes, known).sum() >= MOSTLY * fact.given.sum():
        return True
    speaks_of_it = heading in CENSORED or heading in SURVIVAL or endpoint_of(heading)
    if heading in PLAIN_STATUS or (speaks_of_it and "lost" not in words(heading)):
        plain = [code for code in fact.levels if code in YES or code in NO or len(code) == 1]
        return np.isin(fact.codes, plain + known).sum() >= MOSTLY * fact.given.sum()
    return False


def codes_named(status: Fact, said: str | None) -> list[str]:
    """Find the status's codes in an answer, which has commas between several."""
    said = (said or "").casefold()
    named = [code for code in status.levels if code.casefold() == said]
    return named or [code for code in status.levels if f",{code.casefold()}," in f",{said},"]


def event_codes(
    status: Fact, endpoint: str | None, said: str | None, competing: str | None = None
) -> list[str]:
    """Find the codes that mean that the event was seen. The last two are the user's answers."""
    levels = [code for code in status.levels if code not in codes_named(status, competing)]
    if said is not None and ((named := codes_named(status, said)) or len(status.levels) < 2):
        return named
    legend = _legend(status.heading)
    meanings = {code: _says_event(legend.get(code, code), endpoint) for code in levels}
    if len(levels) == 2 and sum(code in legend for code in levels) == 1:
        is_event = next(meanings[code] for code in levels if code in legend)
        if is_event is not None:
            meanings = {code: is_event == (code in legend) for code in levels}
    if _yes_is_the_event(status.heading) and all(code in YES or code in NO for code in levels):
        meanings = {code: code in YES if it is None else it for code, it in meanings.items()}
    unclear = [code for code in levels if meanings[code] is None]
    if said is None and not unclear:
        return [code for code in levels if meanings[code]]
    raise _question(status, meanings, unclear)


def competing_codes(
    status: Fact, events: list[str], endpoint: str | None, said: str | None
) -> list[str]:
    """Find the codes of other events, after which the event cannot come.

    Of the codes that are not the event's, a death competes, and being alive, lost or withdrawn
    does not. A third code that says neither is a question, but for the usual 0, 1 and 2.
    """
    others = [code for code in status.levels if code not in events]
    if said is not None:
        named = codes_named(status, said)
        if said != NO_COMPETING and not (named and {*named} <= {*others}):
            problem = f"{quoted(said)} is no code of {quoted(status.heading)} other than the event"
            raise _competing_question(problem, [], others)
        return named
    legend = _legend(status.heading)
    meanings = {code: _says_competing(legend.get(code, code)) for code in others}
    sure = [code for code in others if meanings[code]]
    unclear = [code for code in others if meanings[code] is None]
    if len(others) == 1 and others[0] not in OTHER_CAUSE and len(events) < 2:
        return []
    if not unclear or len(others) == 1:
        return sure
    # Under overall survival no death competes, so there a third code is more likely a loss.
    if {*status.levels} == {"0", "1", "2"} and "0" in others and endpoint != "os":
        return unclear
    problem = (
        f"It is not clear whether {listed(unclear, last='or')} in {quoted(status.heading)} is a "
        "competing event, such as a death of another cause, or only the end of follow-up"
    )
    raise _competing_question(problem, sure, unclear)


def _competing_question(problem: str, sure: list[str], unclear: list[str]) -> NeedsChoice:
    answers = [sure, *([*sure, code] for code in unclear), sure + unclear]
    codes = [*dict.fromkeys(",".join(each) for each in answers)]
    choices = {each or "None competes": {"competing": each} for each in codes}
    names = listed(filter(None, codes), last="or")
    usage = f"--competing with {names}; or --competing= if none does"
    return NeedsChoice(f"{problem}. Say which codes compete", "competing", choices, usage)


def _says_competing(code: str) -> bool | None:
    """Judge a code that is not the event's. The answer is None where its words leave doubt."""
    if "?" in code or code in HEDGED:
        return None
    if code in _COMPETING or (code in DEAD and code not in ALIVE):
        return code in OTHER_CAUSE or code not in NEGATED
    is_censored = code in NO or code in ALIVE or _says_event(code, "os") is False
    return False if is_censored else None


def _question(status: Fact, meanings: dict[str, bool | None], unclear: list[str]) -> NeedsChoice:
    heading = quoted(status.heading)
    sure = [code for code, is_event in meanings.items() if is_event]
    if sure and unclear:
        question = f"It is not clear whether {listed(unclear)} in {heading} is the event. Say which"
        choices = [",".join(sure), *(",".join([*sure, code]) for code in unclear)]
        if len(unclear) > 1:
            choices.append(",".join(sure + unclear))
        return NeedsChoice(f"{question} codes are", "event_code", choices)
    question = f"It is not clear which code in {heading} means that the event was seen. Say which"
    return NeedsChoice(question, "event_code", status.levels)


def _legend(heading: str) -> dict[str, str]:
    """As in "status (0 = dead, 1 = alive)"."""
    return {code or late: word or early for code, word, early, late in _LEGEND.findall(heading)}


def _yes_is_the_event(heading: str) -> bool:
    """Not under a heading that speaks of being alive, free or censored, nor an unknown one."""
    if heading in CENSORED or heading in ALIVE:
        return False
    if heading in OF_AN_EVENT and not words(heading).startswith("event free"):
        return True
    if heading in SURVIVAL:  # "survival" alone may well be yes for those who survived
        return bool({"status", "event"} & {*words(heading).split()[1:]}) or "survst" in heading
    return heading not in NEGATED and bool(heading in PLAIN_STATUS or endpoint_of(heading))


def _says_event(code: str, endpoint: str | None) -> bool | None:
    """None where the words leave doubt."""
    if "?" in code or code in HEDGED:
        return None
    if code in _COMPETING:
        return None if endpoint == "os" else False
    if code in DEAD and code in ALIVE:  # cBioPortal's "alive or dead tumor free"
        return False if endpoint == "dss" else None
    if code in DEAD and code in OTHER_CAUSE:
        return {"os": True, "dss": False}.get(endpoint or "")
    if code in DEAD:
        return None if code in NEGATED or endpoint in ("rfs", "dmfs") else True
    is_ill = code in ILL and code not in NEGATED
    if code in ALIVE:
        if code in NEGATED and code not in ILL and "disease" not in words(code):
            return None
        return None if is_ill and endpoint not in ("os", "dss") else False
    if code in CENSORED or code in _WITHDRAWN:
        return None if code in NEGATED else False
    if is_ill:
        return True
    return False if code in NEGATED and code not in NO else None
