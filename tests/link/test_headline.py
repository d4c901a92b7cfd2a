"""The headline of a run whose metrics no table lists."""

import pytest
from support import table_text, write

from runcard.model.decision import Question
from runcard.pipeline import Job, understand


@pytest.mark.parametrize(
    ("keys", "answer", "rivals"),
    [
        (("parse_error", "score"), "score", ()),
        (("answered_rate", "query_correct_rate"), "query_correct_rate", ()),
        (("alpha_term", "parse_error"), "parse_error", ()),
        (("accuracy", "score"), "accuracy", ()),
        (("alpha_term", "gamma_term"), None, ("alpha_term", "gamma_term")),
    ],
)
def test_it_is_open_unless_a_name_tells(tmp_path, keys, answer, rivals):
    rows = [(step, 1e-4, 0.1 + step / 100, 0.9 - step / 50) for step in range(1, 21)]
    write(tmp_path / "run" / "metrics.csv", table_text(",".join(["step", "learning_rate", *keys]), rows))
    decisions = understand(Job([tmp_path])).decisions
    (decision,) = [decision for decision in decisions if decision.question is Question.HEADLINE]
    assert (decision.answer, decision.rivals) == (answer, rivals)
    assert decision.fix == {"headline": {"metric": answer or rivals[0]}}
