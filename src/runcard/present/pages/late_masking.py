"""Masks the text that a page fetches for itself, which `publishing` has therefore not seen."""

from collections.abc import Callable

from runcard.common.masking import MASK, credentials_in, masked
from runcard.compare.results import Report

_SHORTEST_KNOWN = 6


def masker(report: Report) -> Callable[[str], str]:
    """It also knows the credentials among the runs' settings where they stand bare."""
    assignments = set()
    for result in report.results:
        settings = result.run.all_settings.items()
        assignments |= {f"{name}={value}" for name, value in settings if isinstance(value, str)}
    found = {text[secret.start : secret.stop] for text in assignments for secret in credentials_in(text)}
    # A password that is a plain word is no secret where that word stands alone.
    known = [value for value in found if len(value) >= _SHORTEST_KNOWN and not value.isalpha()]
    known.sort(key=lambda value: (-len(value), value))

    def mask(text: str) -> str:
        text = masked(text)
        for value in known:
            text = text.replace(value, MASK)
        return text

    return mask
