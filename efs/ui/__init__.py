"""What the pages share. A page reads like this:

    workspace = header("compare")                                    # page.py, workspace.py
    folds = remembered(st.slider, "Folds", 2, 10, key="compare.folds", default=5, help=FOLDS)
    if st.button("Run"):                                             # widgets.py, help/
        workspace.start("study", partial(work, workspace.cohort, folds), folds, long=True)
    show_progress("study", draw)                                     # progress.py, jobs.py
    if result := workspace.results.get("study"):
        mark_if_outdated(result, folds)
        show_chart(curves(result.value), "curves")                   # chart.py
    next_step("panel", "See which features to take to the bench")

Users' text goes through `text.escape` wherever Streamlit reads Markdown. An `InputError` that a
page does not catch is shown as a message.
"""
