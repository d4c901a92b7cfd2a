"""Addresses of views of a run's samples. `static/samples/sample-address.js` reads them."""

from __future__ import annotations

import hashlib
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

if TYPE_CHECKING:
    from runcard.present.pages.page import Links

_KEY_BYTES = 6
# The filter for the wrong answers that use the tag for which a bonus is paid.
BONUS_FILTER = "bonus"


def wording_filter(position: int) -> str:
    """The filter for the completions that hold one of `Writing.wordings`."""
    return f"phrase-{position + 1}"


def prompt_key(prompt: str) -> str:
    """The same in every run and every build. Empty where no prompt was saved."""
    if not prompt:
        return ""
    return hashlib.blake2b(prompt.encode(errors="replace"), digest_size=_KEY_BYTES).hexdigest()


def samples_link(
    link: Links,
    page_id: str,
    *,
    step: int | None = None,
    search: str = "",
    filter: str = "",
    prompt: str = "",
) -> str:
    """No step means all steps. `filter` is the key of one, and `prompt` the whole text of a prompt."""
    view = {
        "step": "all" if step is None else str(step),
        "search": search,
        "filter": filter,
        "prompt": prompt_key(prompt),
    }
    given = {name: value for name, value in view.items() if value}
    return link(page_id, f"{page_id}--samples?{urlencode(given, quote_via=quote, errors='replace')}")
