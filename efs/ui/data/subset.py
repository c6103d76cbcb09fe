"""The part of the question that says which samples."""

from functools import partial

import streamlit as st

from efs.data.facts.column import Fact
from efs.data.facts.covariates import MOST_LEVELS
from efs.data.facts.subset import levels_meeting
from efs.data.options import ReadOptions
from efs.data.question import SIGNS, Condition
from efs.ui.data import help as tips
from efs.ui.data.controls import Changes, Editor
from efs.ui.widgets.text import escape
from efs.wording import counted

MOST_CODES = 8  # a column with more different numbers is compared with a bound
_COMPARISONS = {sign: SIGNS[sign].format("…") for sign in (">=", ">", "<=", "<")}


def choose_subset(editor: Editor) -> None:
    options = editor.options
    everyone = editor.dataset.everyone or editor.dataset
    parts = [options.subset_in_words] if options.only else []
    parts += [f"without {counted(len(options.drop), 'sample')}"] if options.drop else []
    label = escape(", ".join(parts)) or "(all of them)"
    with st.popover(label, key="data.subset", help=tips.SUBSET), st.container(width=380):
        facts = {h: fact for h, fact in everyone.facts.items() if _can_part(fact)}
        if facts:
            heading = st.selectbox(
                "Keep samples by", list(facts), None, key="data.subset.by", placeholder="A column"
            )
            asked = (everyone.facts.find(each.heading) for each in options.conditions)
            for fact in dict.fromkeys(filter(None, [*asked, facts.get(heading or "")])):
                (_by_bounds if _is_measured(fact) else _by_levels)(editor, fact)
        editor.pick("drop", "Leave out by name", everyone.samples, lambda now: now.drop)


def keeping_only(options: ReadOptions, heading: str, levels: list[str]) -> Changes:
    """Replace any condition on this column. Without levels, there is none."""
    others = [str(each) for each in options.conditions if each.heading != heading]
    return {"only": [*others, f"{heading}={','.join(levels)}"] if levels else others}


def _can_part(fact: Fact) -> bool:
    return len(fact.levels) > 1 and (_is_measured(fact) or len(fact.levels) <= 5 * MOST_LEVELS)


def _is_measured(fact: Fact) -> bool:
    return fact.kind == "number" and len(fact.levels) > MOST_CODES


def _by_levels(editor: Editor, fact: Fact) -> None:
    def picked(options: ReadOptions) -> list[str]:
        own = [each for each in options.conditions if each.heading == fact.heading]
        return levels_meeting(fact, own) if own else []

    editor.pick(
        f"only.{fact.heading}",
        escape(f"{fact.heading} is"),
        fact.levels,
        picked,
        lambda options, levels: keeping_only(options, fact.heading, levels),
        placeholder="Any",
    )


def _by_bounds(editor: Editor, fact: Fact) -> None:
    def remove(condition: Condition) -> None:
        editor.edit(lambda now: {"only": [text for text in now.only if text != str(condition)]})

    def add() -> None:
        if (number := st.session_state.get(f"{key}.bound")) is not None:
            text = f"{fact.heading}{st.session_state[f'{key}.sign']}{number:g}"
            editor.edit(lambda now: {"only": [*dict.fromkeys([*now.only, text])]})

    key = f"data.only.{fact.heading}"
    for condition in editor.options.conditions:
        if condition.heading == fact.heading:
            label = escape(condition.in_words)
            act = partial(remove, condition)
            st.button(label, f"{key}.{condition}", "Remove this", act, icon=":material/close:")
    form = st.form(key, clear_on_submit=True, border=False)
    with form, st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        signs = list(_COMPARISONS)
        st.selectbox(escape(fact.heading), signs, 0, _COMPARISONS.__getitem__, f"{key}.sign")
        st.number_input(fact.unit or "Number", value=None, format="%g", key=f"{key}.bound")
        st.form_submit_button("Apply", key=f"{key}.apply", on_click=add)
