"""How clues are weighed, whatever they are about."""

import importlib
import pkgutil
import re

import pytest

from runcard import link
from runcard.link.policy import DECLARED, decide
from runcard.model.decision import Clue, Question, Strength
from runcard.present.anonymity.own_words import is_foreign

STATED, NAMED = Clue("stated", Strength.STATED, ""), Clue("named", Strength.NAMED, "")
PLACED, NEARER = Clue("placed", Strength.PLACED, "", (1,)), Clue("nearer", Strength.PLACED, "", (2,))
AGAINST = Clue("against", Strength.NAMED, "", against=True)


@pytest.mark.parametrize(
    ("a", "b", "answer", "certainty", "rivals"),
    [
        ([NAMED, NEARER, PLACED], [STATED], "b", "stated", ("a",)),
        ([STATED], [DECLARED], "b", "declared", ("a",)),
        ([PLACED], [NEARER], "b", "guessed", ("a",)),
        ([STATED], [STATED], None, "open", ("a", "b")),
        # What both have is no reason, so only a guess is left.
        ([STATED], [STATED, PLACED], "b", "guessed", ("a",)),
        ([NAMED, AGAINST], [PLACED], "b", "guessed", ("a",)),
        ([STATED, AGAINST], [NAMED], "a", "stated", ("b",)),
        ([NAMED, AGAINST], [], None, "open", ("a",)),
        ([AGAINST], [], None, "open", ()),
    ],
)
def test_two_candidates(a, b, answer, certainty, rivals):
    decision = decide(Question.OWNER, "file", {"a": a, "b": b}, lambda name: {"run": name})
    assert (decision.answer, decision.certainty, decision.rivals) == (answer, certainty, rivals)
    likeliest = answer or next(iter(rivals), None)
    assert decision.fix == (likeliest and {"run": likeliest})


def test_a_clue_says_only_words_that_any_report_may_hold():
    """Or else `--anonymize` would refuse a project in which a run is called by such a word."""
    modules = [
        importlib.import_module(found.name) for found in pkgutil.walk_packages(link.__path__, "runcard.link.")
    ]
    clues = {value for module in modules for value in vars(module).values() if isinstance(value, Clue)}
    words = {word for clue in clues for word in re.findall("[a-z]+", clue.detail.lower())}
    assert len(clues) > 40 and sorted(filter(is_foreign, words)) == []
