"""Showing a table, and offering it as a file."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from efs.data.export import to_csv

MOST_ROWS = 1000  # of a table of features; more are slow to send at every click
_ROW_PIXELS = 35


def show_table(
    table: pd.DataFrame,
    columns: dict[str, Any],
    rows: int = 10,
    on_pick: Callable[[str], None] | None = None,
) -> None:
    """`columns` configures Streamlit's columns. One of descriptions is hidden if it is empty.

    `on_pick` gets the `feature` of a row that is clicked.
    """

    def picked() -> None:
        if on_pick and (cells := st.session_state[key]["selection"]["cells"]):
            [(row, column)] = cells
            on_pick(table["feature"].iloc[row])
            # A selected cell cannot be clicked again, and Streamlit ignores an empty selection.
            beside = next(name for name in table if name != column)
            st.session_state[key] = {"selection": {"cells": [(row, beside)]}}

    if "description" in columns and not any(table.get("description", ())):
        table = table.drop(columns="description", errors="ignore")
    shown = min(len(table), rows + 0.6)  # a row cut short shows that there are more
    # Under one key, a new table would keep the old one's column widths.
    key = f"table.{hash(table.head(rows).to_csv())}"
    st.dataframe(
        table,
        key=key,
        hide_index=True,
        column_config=columns,
        height=int(_ROW_PIXELS * (shown + 1)) + 3,
        row_height=_ROW_PIXELS,
        placeholder="",
        on_select=picked if on_pick else "ignore",
        selection_mode="single-cell",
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
        lambda: to_csv(table()),
        file,
        "text/csv",
        key=f"download.{file}",
        help=tip,
        icon=":material/download:",
        on_click="ignore",
        type=look,
    )
