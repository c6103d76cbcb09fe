"""The dashboard: `shell` and `widgets` serve every page, and each page has a folder.

Users' text goes through `widgets.text.escape` wherever Streamlit reads Markdown. An `InputError`
that a page does not catch is shown as a message.
"""
