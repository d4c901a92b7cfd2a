"""How a decision and its fix spell a file. Neither ever shows a home folder."""

from glob import escape

from runcard.names.paths import with_home_elided


def file_subject(source: str, row: str = "") -> str:
    """`row` tells apart the runs or models of a file that has several."""
    return f"{with_home_elided(source)}: {row}" if row else with_home_elided(source)


def file_pattern(source: str) -> str:
    """By which `runcard.toml` names this file."""
    return with_home_elided(escape(source), mark="*")
