"""Turn a displayed value into the text or image that a report can show."""

import base64
import contextlib
import html
import re
from typing import Any

from IPython.lib.pretty import pretty
from IPython.utils.dir2 import get_real_method

_TAG = re.compile(r"<(script|style)\b.*?</\1>|<[a-z/!?][^<>]*>", re.DOTALL | re.IGNORECASE)


def displayed(value: Any) -> str | bytes:
    """Its plain text. Where that only names its type, the image file or the words of its rich form."""
    text: str = pretty(value, max_seq_length=100)
    for form in ("png", "jpeg", "markdown", "latex", "html", "svg") if text.startswith("<") else ():
        with contextlib.suppress(Exception):  # The next form may work.
            method = get_real_method(value, f"_repr_{form}_")
            rich = method() if method else None
            if not (rich := rich[0] if isinstance(rich, tuple) else rich):
                continue
            if form in ("png", "jpeg"):
                return rich if isinstance(rich, bytes) else base64.b64decode(rich)
            if form in ("html", "svg"):
                return " ".join(html.unescape(_TAG.sub(" ", rich)).split()) or text
            return str(rich)
    return text
