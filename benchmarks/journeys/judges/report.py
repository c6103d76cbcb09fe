"""The report's sentences. Each one with a number in it must have a judge here."""

import re

from benchmarks.journeys.claims import Ledger
from benchmarks.journeys.judges import clinical, methods, notes, pathways, signatures, verdict
from benchmarks.journeys.judges.templates import Judge, fits, pattern_of
from benchmarks.journeys.outputs import Outputs, sentences_of
from efs.errors import without_advice

SENTENCES: dict[str, Judge] = (
    clinical.SENTENCES
    | verdict.SENTENCES
    | notes.SENTENCES
    | methods.SENTENCES
    | signatures.SENTENCES
    | pathways.SENTENCES
)


def judge_report(seen: Outputs, ledger: Ledger) -> None:
    for sentence in dict.fromkeys(seen.report):
        if not judge_sentence("the report", sentence, SENTENCES, seen, ledger):
            has_number = re.search(r"\d", re.sub(r"'[^']*'", "", sentence))
            ledger.check("every number in the report has a judge", not has_number, sentence)
    for text in (seen.summary["verdict"], *seen.summary["warnings"]):
        lacking = [each for each in sentences_of(without_advice(text)) if each not in seen.report]
        ledger.check("the report has the JSON's verdict and warnings", not lacking, lacking)
    readme = seen.member("README.txt").decode()
    is_there = "".join(seen.summary["verdict"].split()) in "".join(readme.split())
    ledger.check("README.txt has the JSON's verdict", is_there, readme[:500])
    verdict.judge_figures(seen, ledger)
    methods.judge_omissions(seen, ledger)


def judge_sentence(
    where: str, sentence: str, judges: dict[str, Judge], seen: Outputs, ledger: Ledger
) -> bool:
    """Judge the sentence by the first template that fits it, and tell whether there was one."""
    # What is said of one of several tables is judged as it would be of the only one.
    plain = re.sub(r"^In (?:'assay'|that table)[:,] (.)", lambda found: found[1].upper(), sentence)
    for template, judge in judges.items():
        if found := pattern_of(template).fullmatch(plain):
            true = judge(seen)
            if found.groups():
                true = true if isinstance(true, tuple) else (true,)
                holds = all(fits(*pair) for pair in zip(found.groups(), true, strict=True))
            else:
                holds = true
            ledger.check(f"{where}: {template}", holds, f"{sentence} The truth is {true}.")
            return True
    return False
