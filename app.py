"""The dashboard's navigation. Start it with `streamlit run app.py` or `efs app`."""

import streamlit as st

from efs.ui import server
from efs.ui.page import PAGES, run_page, script_of


def open_first_page() -> None:
    st.switch_page(script_of("data"))


def main() -> None:
    st.set_page_config(page_icon="🧬", layout="wide")
    pages = [
        st.Page(script_of(name), title=name.title(), icon=page.icon, url_path=name)
        for name, page in PAGES.items()
    ]
    # Streamlit gives its default page no address of its own, so the default only passes on.
    home = st.Page(open_first_page, title="MLP-EFS", default=True, visibility="hidden")
    groups = {"": [home, *pages[:-2]], "The method": pages[-2:]}
    run_page(st.navigation(groups, position="top"))


# As a plain script, a link to a page of a freshly started server would bypass this file.
app = st.App(main, routes=server.routes(), middleware=server.MIDDLEWARE, lifespan=server.lifespan)
