"""Files that are listed, though nothing is lost with them."""

from runcard.model.run import Skipped


class NoResults(Skipped):
    """It was understood, and holds no result of the project: a false start, or a framework's tutorial."""
