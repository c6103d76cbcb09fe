"""Putting things into words."""

import re

_MARKUP = re.compile(r"[\\`*_\[\]<>|~$&#]|^[-+=]|(?<=^\d)[.)] |(?<=^\d\d)[.)] ", re.M)
# Streamlit makes emoji, colours, arrows and links of these even when they are escaped.
_SHORTHAND = re.compile(r":(?=[\w+/-]+(:|\\\[)|//)|(?<=www)(?=\.)|@|-(?=-|\\>)|\\[<>](?=[-=])")
_WORD_JOINER = "\u2060"


def escape(text: object) -> str:
    """Text that Markdown shows as it is."""
    return _SHORTHAND.sub(rf"\g<0>{_WORD_JOINER}", _MARKUP.sub(r"\\\g<0>", str(text)))
