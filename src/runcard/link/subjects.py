"""How a decision and its fix spell a file. Neither ever shows a home folder."""

from dataclasses import replace
from glob import escape

from runcard.model.decision import Decision
from runcard.names.paths import with_home_elided


def file_subject(source: str, row: str = "") -> str:
    """`row` tells apart the runs or models of a file that has several."""
    return f"{with_home_elided(source)}: {row}" if row else with_home_elided(source)


def file_pattern(source: str) -> str:
    """By which `runcard.toml` names this file."""
    return with_home_elided(escape(source), mark="*")


def without_home(decision: Decision) -> Decision:
    """For one whose subject and fix have a file's path as it is."""
    subject = file_subject(decision.subject)
    return (
        decision
        if subject == decision.subject
        else replace(decision, subject=subject, fix=None, alternatives=())
    )
