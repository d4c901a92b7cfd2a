"""What a file is taken for: by the classifier, or by `[files]` in `runcard.toml`, and by nothing else."""

import json
import shutil
import zipfile

import pytest
from support import check, learning, rows_of, runcard, table_text, write, write_run

import runcard as api
from runcard.common.workers import Workers
from runcard.config.writing import toml_text
from runcard.link.sources.found import find_all
from runcard.read.authors_files import read_settings
from runcard.read.completions import kinds as completions
from runcard.scan.content import Nothing
from runcard.scan.folders import scan

STEPS = range(5, 61, 5)
# Of a run whose reward rises.
FALLING_SCORES = table_text(
    "step,benchmark,eval_accuracy,n", [(step, "gsm8k", round(0.6 - step / 200, 3), 40) for step in STEPS]
)
WOBBLE = "".join(f"step {step} wobble={1 / step:.4f}\n" for step in STEPS)


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def said(word, steps=(10, 20, 30)):
    return lines(
        {"step": step, "prompt": "p", "response": word, "reward": at} for step in steps for at in (0, 1)
    )


@pytest.fixture
def project(tmp_path):
    """A folder's name is evidence too, and pytest names its own after the test."""
    folder = tmp_path / "project"
    write_run(folder / "ours", learning())
    write(folder / "ours/by_step.csv", FALLING_SCORES)
    write_run(folder / "other", learning(seed=1) + rows_of(10, eval_accuracy=[0.3, 0.4, 0.5, 0.5, 0.6, 0.7]))
    return folder


def settle(folder, text):
    write(folder / "runcard.toml", text)
    return folder


def findings(folder):
    return {run["name"]: [found["id"] for found in run["findings"]] for run in check(folder)["runs"]}


def runs_in(folder):
    return {run.name: run for run in api.load(folder)}


def decisions(folder):
    return find_all([folder], read_settings([folder])).decisions


@pytest.mark.parametrize(
    ("name", "text"),
    [("runcard.toml", 'hide_metrics = ["eval_accuracy"]'), ("report.md", "{{ chart eval_accuracy }}")],
)
def test_how_a_metric_is_shown_adds_no_finding(project, name, text):
    before = findings(project)
    assert runcard("check", project, "--fail-on", "error").status == 0
    write(project / name, text)
    assert findings(project) == before
    assert runcard("check", project, "--fail-on", "error").status == 0


def test_scores_by_step_are_curves_if_the_author_says_so(project):
    assert "reward-hacking" not in findings(project)["ours"] and check(project)["benchmarks"]
    settle(project, '[files."ours/by_step.csv"]\nholds = "log"')
    assert "reward-hacking" in findings(project)["ours"] and not check(project)["benchmarks"]
    settle(project, '[files."ours/by_step.csv"]\nholds = ["log", "scores"]')
    assert "eval_accuracy" in runs_in(project)["ours"].series and check(project)["benchmarks"]


def test_each_file_has_a_record_of_what_it_holds_or_why_nothing(project):
    write(project / "ours/rollouts.jsonl", said("a"))
    write(project / "ours/model.safetensors", "weights")
    write(project / "data/review.txt", "A fine film.")
    write(project / "data/shard.jsonl", lines([{"text": "words"}]))
    write(project / "old.log.xz", "packed")
    files = scan(project).files
    assert {name: content.holds or content.why_nothing for name, content in files.items()} == {
        "ours/trainer_state.json": ["log"],
        "other/trainer_state.json": ["log"],
        "ours/by_step.csv": ["log", "scores"],
        "ours/rollouts.jsonl": ["completions"],
        "ours/model.safetensors": Nothing.OTHER_FORMAT,
        "data/review.txt": Nothing.NO_KEYWORD,
        "data/shard.jsonl": Nothing.UNRECOGNISED,
        "old.log.xz": Nothing.UNREADABLE,
    }
    assert files["ours/trainer_state.json"].clues["log"].kind == "log-name"


def scores_alone(folder):
    for name in ("ours/trainer_state.json", "other/trainer_state.json"):
        (folder / name).unlink()


def marked_answers(folder):
    rows = ({"question": f"{at}?", "response": "2", "correct": at % 3 > 0} for at in range(30))
    (folder / "ours/by_step.csv").unlink()
    write(folder / "ours/gsm8k_generations.jsonl", lines(rows))


@pytest.mark.parametrize(
    ("change", "subject", "answer", "rival"),
    [
        (lambda _: None, "ours/by_step.csv", "scores", "log and scores"),
        (scores_alone, "ours/by_step.csv", "log and scores", "scores"),
        (marked_answers, "ours/gsm8k_generations.jsonl", "scores", "completions"),
    ],
)
def test_a_file_that_could_be_two_things_has_a_decision_with_its_fix(project, change, subject, answer, rival):
    change(project)
    (guess,) = decisions(project)
    assert (guess.question, guess.subject, guess.certainty) == ("kind", subject, "guessed")
    assert (guess.answer, guess.rivals) == (answer, (rival,))
    before = check(project)
    (settled,) = decisions(settle(project, toml_text(guess.fix)))
    assert (settled.answer, settled.certainty) == (answer, "declared")
    assert check(project) | {"decisions": []} == before | {"decisions": []}


def test_the_summary_has_the_decision_unless_its_run_is_hidden(project):
    def fixes():
        return [decision["fix"] for decision in check(project)["decisions"] if decision["question"] == "kind"]

    assert fixes() == ['[files."ours/by_step.csv"]\nholds = "scores"\n']
    settle(project, 'hide_runs = ["ours"]')
    assert fixes() == []


def test_to_settle_one_table_of_scores_leaves_another_as_it_was(project):
    scores_alone(project)
    write(project / "other/by_step.csv", FALLING_SCORES.replace(",0.", ",0.1"))
    before = list(runs_in(project))
    assert len(before) == 2
    assert list(runs_in(settle(project, toml_text(decisions(project)[0].fix)))) == before


def test_no_decision_names_a_file_that_is_kept_out(project):
    (project / "ours/by_step.csv").rename(project / "staff.csv")
    assert len(decisions(project)) == 1
    assert decisions(settle(project, '[files."staff.csv"]\nholds = "nothing"')) == []
    assert decisions(settle(project, '[benchmarks]\nignore = ["staff.csv"]')) == []
    write(project / ".gitignore", "staff.csv")
    assert decisions(settle(project, "")) == []


def test_the_author_overrides_the_classifier(project, tmp_path):
    write(project / "loop/cost.txt", WOBBLE)
    write(project / "loop/debug.log", WOBBLE.replace("wobble", "loss"))
    write(project / "other/said_step10.csv", "prompt,response\np,quibble\n")
    write(project / "a.json", json.dumps({"accuracy": 0.25}))
    assert list(runs_in(project)) == ["loop/debug", "other", "ours"]
    settle(
        project,
        """
        [files."loop/*"]
        holds = "nothing"
        [files."loop/*.txt"]
        holds = "log"
        [files."other/said*"]
        holds = "completions"
        [files."a.json"]
        holds = "scores"
        """,
    )
    runs, summary = runs_in(project), check(project)
    assert list(runs) == ["loop/cost", "other", "ours"] and list(runs["loop/cost"].series) == ["wobble"]
    assert [completion.text for completion in runs["other"].completions.at(10)] == ["quibble"]
    assert [score["value"] for score in summary["benchmarks"] if score["source"] == "a.json"] == [0.25]
    assert check(shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "project")) == summary


def test_a_description_of_scores_does_not_bring_back_a_file_that_holds_nothing(project):
    settle(project, '[benchmarks.files."*.csv"]\nrun = "ours"\n[files."*.csv"]\nholds = "nothing"')
    outcome = runcard("check", project)
    assert (outcome.status, "has no effect" in outcome.err) == (2, True), outcome.err


def test_completions_go_to_the_run_that_is_named(project):
    write(
        project / "sweep.csv",
        table_text("run,step,reward", [(r, s, s / n) for r, n in (("a", 70), ("b", 90)) for s in STEPS]),
    )
    write(project / "ours/rollouts.jsonl", said("moved"))
    write(project / "other/val_rollouts.jsonl", said("held out"))
    write(project / "dump.jsonl", said("in a table"))
    settle(
        project, '[files."ours/roll*"]\nrun = "other"\n[files."dump.jsonl"]\nholds = "completions"\nrun = "b"'
    )
    saved = {name: run.completions for name, run in runs_in(project).items()}
    texts = {name: completions and completions.at(10)[0].text for name, completions in saved.items()}
    assert texts == {"a": None, "b": "in a table", "other": "moved", "ours": None}
    assert saved["other"].held_out.at(10)[0].text == "held out"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[files."ours/by_stp.csv"]\nholds = "log"', "Did you mean 'ours/by_step.csv'?"),
        ('[files."*.csv"]\nholds = "logs"', "no kind of file 'logs'. Did you mean 'log'?"),
        ('[files."*.csv"]', "needs `holds`"),
        ('[files.job.out]\nholds = "log"', "path in quotes"),
        ('[files."*.csv"]\nholds = ["log", "nothing"]', "cannot hold both"),
        ('[files."*.csv"]\nholds = "scores"\nrun = "ours"', "only for completions"),
        ('[files."*.csv"]\nholds = "log"\n[files."ours/by*"]\nholds = "scores"', "later patterns match"),
        ('[files."*.png"]\nholds = "nothing"', "no effect: plot.png is not taken for a log"),
        ('[files."*.png"]\nholds = "log"', "no effect: plot.png is not used (not understood"),
        ('[files."job.out"]\nholds = "scores"', "no effect: job.out is not used (no score was found"),
        ('[files."*.jsonl"]\nholds = "scores"', "no effect: dump.jsonl is not used ("),
        ('[files."*.csv"]\nholds = "completions"', "with a column such as `completion`"),
        ('[files."*.jsonl"]\nrun = "our"', "no run 'our'. Did you mean 'ours'?"),
        ('[files."job.err"]\nholds = "nothing"', "job.err is read as part of a run"),
        ('[files."*/config.json"]\nholds = "nothing"', "ours/config.json is read as part of a run"),
    ],
)
def test_an_entry_that_does_nothing_is_an_error(project, text, message):
    write(project / "plot.png", "png")
    write(project / "dump.jsonl", said("a").replace("reward", "turn"))
    write(project / "ours/config.json", "{}")
    write(project / "job.out", WOBBLE.replace("wobble", "loss"))
    write(
        project / "job.err", 'Traceback (most recent call last):\n  File "torch/a.py", line 1\nOSError: a\n'
    )
    outcome = runcard("check", settle(project, text))
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


def test_a_packed_log_in_an_archive_is_listed_as_in_a_folder(project, tmp_path):
    write(project / "old.log.xz", "packed")
    with zipfile.ZipFile(tmp_path / "runs.zip", "w") as archive:
        for name in ("old.log.xz", "other/trainer_state.json"):
            archive.write(project / name, name)
    assert check(tmp_path / "runs.zip")["skipped"] == check(project)["skipped"] != []


@pytest.fixture
def failing_recogniser(monkeypatch):
    """It fails on any file that is called `odd`."""
    recognise = completions.recognise

    def failing(start):
        if start.path.stem == "odd":
            raise IndexError("no such column")
        return recognise(start)

    monkeypatch.setattr(completions, "recognise", failing)


@pytest.mark.usefixtures("failing_recogniser")
@pytest.mark.parametrize("is_named", [False, True])
def test_a_file_on_which_a_recogniser_fails_is_listed_and_the_rest_reported(project, is_named):
    odd = write(project / "odd.csv", FALLING_SCORES)
    summary = check(project / "ours", odd) if is_named else check(project)
    assert "ours" in [run["name"] for run in summary["runs"]]
    assert summary["skipped"] == [
        {"source": "odd.csv", "reason": "runcard failed on it (IndexError: no such column)"}
    ]


@pytest.mark.usefixtures("failing_recogniser")
def test_a_recogniser_that_fails_on_the_only_file_gives_a_clear_error(tmp_path):
    write(tmp_path / "results/odd.csv", FALLING_SCORES)
    outcome = runcard("check", tmp_path / "results")
    assert outcome.status != 0
    assert "No readable run was found" in outcome.err
    assert outcome.err.count("odd.csv: runcard failed on it (IndexError: no such column)") == 1


def test_workers_classify_a_crowd_of_files_as_one_process_does(project, monkeypatch):
    for number in range(600):
        write(project / f"data/{number}.json", json.dumps({"id": number}))
        if number % 100 == 0:
            write(project / f"data/{number}.log", WOBBLE.replace("wobble", "loss"))
    monkeypatch.setattr("runcard.common.workers.BYTES_FOR_WORKERS", 1)
    with Workers() as workers:
        shared_out = scan(project, workers=workers).files
    assert list(shared_out.items()) == list(scan(project).files.items())
    assert (
        sum(inside.startswith("data/") and bool(content.log) for inside, content in shared_out.items()) == 6
    )
