"""The one error that users see."""

from collections.abc import Iterable

from runcard.common.masking import without_credentials


class RuncardError(Exception):
    """A problem with the input or the request. Its message is complete, and needs no traceback."""

    def __str__(self) -> str:
        return without_credentials(super().__str__())


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest right name."""
    from difflib import get_close_matches

    by_lower = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(wrong.lower(), by_lower, n=1, cutoff=0)
    return f"Did you mean '{by_lower[nearest[0]]}'?" if nearest else "There are none to choose from."


def missing_extra(purpose: str, package: str) -> RuncardError:
    return RuncardError(f"{purpose} needs {package}; install it with `pip install {package}`")


def cause(error: Exception) -> str:
    """Why a file could not be read, without the absolute path that an OSError carries."""
    if isinstance(error, OSError):
        return (error.strerror or type(error).__name__).lower()
    # Unmasked, so that the one step which masks a report can say where it did.
    return Exception.__str__(error) if isinstance(error, RuncardError) else str(error)


def failure(error: Exception, what: str = "it") -> str:
    """Why something is left out after an error that nobody foresaw."""
    return f"runcard failed on {what} ({type(error).__name__}: {cause(error)})"
