"""`check` in a CI job: `--fail-on` and `--markdown`."""

import pytest
from markdown import markdown
from support import FIXTURES, learning, runcard, write, write_run


def status(path, *conditions):
    return runcard("check", path, *(f"--fail-on={condition}" for condition in conditions)).status


@pytest.mark.parametrize("seeds", [1, 3])
@pytest.mark.parametrize(("gain", "expected"), [(0.4, 1), (0.7, 0), (0.9, 0)])
def test_only_a_clearly_worse_result_is_a_regression(tmp_path, seeds, gain, expected):
    for seed in range(seeds):
        write_run(tmp_path / f"baseline_seed{seed}", learning(seed=seed, gain=0.7))
        write_run(tmp_path / f"change_seed{seed}", learning(seed=10 + seed, gain=gain))
    assert status(tmp_path, "error", "regression") == expected
    assert status(tmp_path, "error", "incomplete") == 0


def test_a_regression_on_a_benchmark(tmp_path):
    write(tmp_path / "results.csv", "model,benchmark,accuracy,n\nbase,gsm8k,0.6,1000\nours,gsm8k,0.4,1000\n")
    outcome = runcard("check", tmp_path, "--fail-on", "regression")
    assert outcome.status == 1 and "ours is clearly worse" in outcome.err


def test_a_short_run_is_incomplete_and_a_missing_baseline_is_told(tmp_path):
    write_run(tmp_path / "a", learning(), max_steps=100)
    assert status(tmp_path, "incomplete", "warning") == 1
    outcome = runcard("check", tmp_path, "--fail-on", "regression")
    assert outcome.status == 0 and "without a baseline" in outcome.err


def test_markdown_of_a_sweep_of_nine_is_short(tmp_path):
    for at in range(9):
        run = write_run(tmp_path / f"lr{at + 1}e-5", learning(seed=at, gain=at / 10))
        write(run / "args.json", f'{{"learning_rate": {at + 1}e-5}}')
    text = runcard("check", tmp_path, "--markdown").out
    assert len(text.encode()) < 4000 and text.count("\n| lr") == 9 and "Varied: `learning_rate`" in text
    assert "### Next" in text


def test_markdown_has_the_findings_with_their_advice():
    text = runcard("check", FIXTURES / "trl", "--markdown").out
    assert "`no-progress`) in `rate-too-low`" in text
    assert "learning_rate" in text.partition("`no-progress`")[2]


def test_names_stay_text_in_markdown(tmp_path):
    for seed, name in enumerate(["[a](b) | *c*", "`d` ![e](f) @g"]):
        write_run(tmp_path / name, learning(seed=seed, gain=seed / 2))
    page = markdown(runcard("check", tmp_path, "--markdown").out, extensions=["tables"])
    assert "<td>[a](b) | *c*</td>" in page.replace("&#124;", "|").replace(" style=", "")
    assert not [tag for tag in ("<a ", "<img", "<em") if tag in page]
