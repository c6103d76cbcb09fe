"""Showing a table, and offering it as a file."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from efs.data.export import csv_bytes

MOST_ROWS = 1000  # of a table of features; more are slow to send at every click
_ROW_PIXELS = 35


def show_table(
    table: pd.DataFrame,
    columns: dict[str, Any],
    rows: int = 10,
    on_pick: Callable[[str], None] | None = None,
    picked: tuple[str, str] = ("feature", "Feature"),
) -> None:
    """`columns` configures Streamlit's columns. Those of remarks are hidden if empty.

    `on_pick` gets the name that is clicked, in the column that `picked` names and heads.
    """

    def clicked() -> None:
        if on_pick and (click := st.session_state[f"{key}.click"]):
            on_pick(table[picked[0]].iloc[click["row"]])

    for name in {"description", "stand_ins", "acts_with", "higher_in"} & {*columns} & {*table}:
        table = table if any(table[name]) else table.drop(columns=name)
    shown = min(len(table), rows + 0.6)  # a row cut short shows that there are more
    # Under one key, a new table would keep the old one's column widths.
    key = f"table.{hash(table.head(rows).to_csv())}"
    if on_pick:  # a selected cell could not be clicked a second time
        look: dict[str, Any] = {"type": "tertiary", "alignment": "left", "key": f"{key}.click"}
        button = st.column_config.ButtonColumn(picked[1], on_click=clicked, **look)
        columns = columns | {picked[0]: button}
    st.dataframe(
        table,
        key=key,
        hide_index=True,
        column_config=columns,
        height=int(_ROW_PIXELS * (shown + 1)) + 3,
        row_height=_ROW_PIXELS,
        placeholder="",
    )


def share_column(label: str, tip: str | None = None) -> Any:
    return st.column_config.ProgressColumn(
        label, help=tip, format="percent", min_value=0, max_value=1, step=0.01, color="blue"
    )


def offer_csv(
    label: str, table: Callable[[], pd.DataFrame], file: str, tip: str, look: Any = "secondary"
) -> None:
    st.download_button(
        label,
        lambda: csv_bytes(table()),
        file,
        "text/csv",
        key=f"download.{file}",
        help=tip,
        icon=":material/download:",
        on_click="ignore",
        type=look,
    )
