"""Ordered grades, such as stage IIb, G3 or "intermediate", as numbers.

A grade's number does not depend on which other grades occur, so every cohort gets the same ones.
"""

import re

from efs.data.facts.column import Fact
from efs.data.vocabulary import Meaning, Mention, words

SUBSTAGE = 0.25  # from IIa to IIb
_GRADE = (
    r"stag(e|ing)|grad(e|ing|o)?|graad|grau|stadi(um|o|e)|stade|estadi?o|estagio|stopien|score"
    r"|severity|schweregrad|стадия|степень|tnm|ajcc|uicc|figo|nyha|ecog|isup|braak|dukes|bclc"
    r"|child( pugh)?"
)
GRADE = Mention(rf"\b({_GRADE})\b|(grad|stadium|stage)\b|[级期]")
_ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_NUMBERED = re.compile(
    r"(?P<before>(?:\D* )??|\D*(?=\d)|(?:\D* )?(?:stage|grade|[ycp]*[gtnm])(?=[ivx]))"
    r"(?P<numeral>\d|ix|iv|v?i{1,3}|v|x) ?(?:(?P<letter>[a-d])\d?)?(?P<after> \D+|[级期])?"
)
_LETTERED = re.compile(r"(?:\D* )?([a-e])")
_KNOWN_PREFIX = Meaning(r"[ycp]* ?[gtnmf]|")
_NOUN = re.compile(rf"\b({_GRADE}|risk|risiko|risque|riesgo|rischio|risco|level|de|di)\b")

_NONE = r"none|no|absente?|negati[vf]\w*|kein\w*|aucune?|ausente|ningun[oa]|assente|geen|нет|无"
_LOW = r"low|niedrig\w*|gering\w*|bas(se)?|faible|baj[oa]|bass[oa]|baix[oa]|laag|низк\w+|低"
_MIDDLE = (
    r"interm\w*|int|medium|mid(dle)?|moderate(ly)?|mittel\w*|mittler\w*|ma(ß|ss)ig|moderat[oa]?"
    r"|moyen(ne)?|moderee?|medi[oa]|moderad[oa]|matig|gemiddeld|средн\w+|умерен\w+|中度?"
)
_HIGH = r"high|hoch|hohe\w*|haute?|elevee?|alt[oa]|elevad[oa]|hoog|высок\w+|高"
_MILD = r"mild|slight|weak|leicht\w*|schwach|leger|legere|leve|lieve|licht|легк\w+|轻度?"
_SEVERE = r"severe|strong|marked|schwer\w*|stark|grave|sever[oa]|ernstig|тяжел\w+|重度?"
_GOOD = r"good|well|favou?rable|gut|gunstig|bien|bon|bueno|ben|bem|goed"
_POOR = r"poor(ly)?|adverse|unfavou?rable|schlecht|ungunstig|peu|mauvais|poco|pobremente|slecht"
_VERY = r"(very|sehr|tres|muy|molto|muito|zeer|очень) "
_DIFFERENTIATED = r"( dif+eren\w+)?"
# A column's words must all be of one scale, on which the first word is 0.
_SCALES = [
    [Meaning(grade) for grade in scale]
    for scale in (
        (rf"{_NONE}|normal", _MILD, _MIDDLE, _SEVERE, rf"{_VERY}({_SEVERE})|critical"),
        (rf"{_NONE}|{_VERY}({_LOW})", _LOW, rf"{_MIDDLE}|normal", _HIGH, rf"{_VERY}({_HIGH})"),
        (
            rf"{_VERY}({_GOOD})",
            rf"({_GOOD}){_DIFFERENTIATED}",
            rf"({_MIDDLE}|moder\w+|moyennement){_DIFFERENTIATED}",
            rf"({_POOR}|gering){_DIFFERENTIATED}",
            rf"{_VERY}({_POOR})|[ui]ndif+eren\w+|anaplastic",
        ),
    )
]


def grades_of(fact: Fact) -> dict[str, float]:
    """Return the number of each level that is a grade, on the scale that fits most levels.

    A grade that was not assessed, such as GX, is NaN. Plain numbers fit any scale.
    """
    levels = fact.levels
    plain = {level: float(level) for level in levels if re.fullmatch(r"-?\d+(\.\d+)?", level)}
    texts = [level for level in levels if level not in plain]
    readings = [_numbered(texts), _signs(texts), *(_worded(texts, scale) for scale in _SCALES)]
    if any(text in GRADE for text in (fact.heading, *texts)):
        readings.append(_lettered(texts))
    return plain | max(readings, key=len)


def is_graded(fact: Fact) -> bool:
    """Tell whether a column plainly holds three grades or more. Numbered batches are none."""
    grades = grades_of(fact) if fact.kind != "id" else {}
    if len(grades) < len(fact.levels) or len({n for n in grades.values() if n >= 0}) < 3:
        return False
    if any(text in GRADE for text in (fact.heading, *grades)):
        return True
    numbered = filter(None, (_NUMBERED.fullmatch(words(level)) for level in grades))
    return not fact.is_numeric and all(found["before"] in _KNOWN_PREFIX for found in numbered)


def _numbered(texts: list[str]) -> dict[str, float]:
    """Read grades such as II, G2, pT2b, "stage IIA" and 2+, if the words around them agree."""
    grades = {}
    around = set()
    for text in texts:
        if found := _NUMBERED.fullmatch(words(text)):
            numeral = found["numeral"]
            number = float(
                _ROMAN.index(numeral) if numeral in _ROMAN else numeral.replace("x", "nan")
            )
            grades[text] = number + SUBSTAGE * "abcd".index(found["letter"] or "a")
            others = _NOUN.sub("", f"{found['before']} {found['after'] or ''}").strip()
            around.add(re.sub(r"^[ycp]+ ?(?=[tnm]$)", "", others))
    return grades if len(around - {""}) < 2 else {}


def _lettered(texts: list[str]) -> dict[str, float]:
    found = {text: _LETTERED.fullmatch(words(text)) for text in texts}
    return {text: 1.0 + "abcde".index(letter[1]) for text, letter in found.items() if letter}


def _signs(texts: list[str]) -> dict[str, float]:
    return {text: float(text.count("+")) for text in texts if re.fullmatch(r"-|\++", text)}


def _worded(texts: list[str], scale: list[Meaning]) -> dict[str, float]:
    return {
        text: float(number)
        for text in texts
        for number, grade in enumerate(scale)
        if _NOUN.sub("", words(text)) in grade
    }
