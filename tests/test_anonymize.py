import json

import pytest
from support import EXAMPLES, check, contents, learning, runcard, write, write_run

PRIVATE = ["zorvath", "quibble", "20260102", "plimlab"]


@pytest.fixture
def runs(tmp_path):
    folder = tmp_path / "runs"
    for seed in (1, 2):
        run = folder / f"quibble7_seed{seed}_20260102"
        write_run(run, learning(seed=seed), best_model_checkpoint="/home/zorvath/out/checkpoint-1")
        write(run / "adapter_config.json", json.dumps({"base_model_name_or_path": "plimlab/tuned"}))
    write(
        write_run(folder / "quibble9", learning(seed=3)) / "config.json", '{"_name_or_path": "Qwen/Qwen3-4B"}'
    )
    write(folder / "quibble9/notes.md", "zorvath was here")
    write(folder / "zorvath-old/trainer_state.json", "")
    write(folder / "report.md", "It reached {{ value quibble9 reward late }}.\n\n{{ chart runs=quibble7 }}")
    return folder


@pytest.mark.parametrize(
    ("command", "out"), [("build", "site"), ("build", "report.html"), ("export", "paper")]
)
def test_nothing_identifying_is_written(runs, tmp_path, command, out):
    outcome = runcard(command, runs, "-o", tmp_path / "out" / out, "--anonymize")
    assert outcome.status == 0, outcome.err
    written = repr(contents(tmp_path / "out")).lower()
    assert [word for word in PRIVATE if word in written] == []
    assert "group 1" in written and (command == "export" or "qwen/qwen3-4b" in written)


def test_results_are_unchanged_and_display_names_stay(runs, tmp_path):
    write(runs / "runcard.toml", '[runs.quibble7]\nname = "Ours"')
    runcard("build", runs, "-o", tmp_path / "site", "--anonymize")
    (anonymous,) = json.loads((tmp_path / "site/summary.json").read_text())["comparisons"]
    assert anonymous == check(runs)["comparisons"][0] | {"baseline": "Ours", "other": "Run 3"}


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("report.md", "Fine.\n\nThanks to Zorvath.", "report.md, line 3: 'Zorvath'"),
        ("report.md", "As quibble9 shows.", "'quibble9' (a run's name)"),
        ("report.md", "From plimlab's cluster.", "'plimlab'"),
        ("report.md", "See [it](https://wandb.ai/team/x).", "a tracker link"),
        ("report.md", "Run on 2026-01-02.", "a date"),
        ("report.md", "In /mnt/disk/a.", "a path"),
        ("report.md", "By Snark  Works.", "a listed word"),
        ("report.md", "![a](a.png)", "data packed in index.html"),
        ("report.md", "Our [code](https://github.com/someone/x).", "an account link"),
    ],
)
def test_a_leak_is_refused_with_its_place(runs, tmp_path, name, text, place):
    write(runs / "runcard.toml", '[anonymize]\nwords = ["snark works"]')
    write(runs / "a.png", b"\x89PNG\0\0tEXtAuthor\0Zorvath\xff")
    write(runs / name, text)
    outcome = runcard("build", runs, "-o", tmp_path / "site", "--anonymize")
    assert (outcome.status, place in outcome.err) == (2, True), outcome.err
    assert not (tmp_path / "site").exists()


def test_packed_data_is_searched(runs, tmp_path):
    write_run(runs / "extra", [row | {"zorvath_score": row["step"]} for row in learning()])
    assert "data packed in data/run-" in runcard("build", runs, "-o", tmp_path / "site", "--anonymize").err


def test_ordinary_words_as_names_do_not_block_it(tmp_path, monkeypatch):
    monkeypatch.setattr("getpass.getuser", lambda: "max")
    assert runcard("build", EXAMPLES, "-o", tmp_path / "a.html", "--anonymize").status == 0
    assert "tool-use" not in (tmp_path / "a.html").read_text()


def test_harmless_text_can_be_allowed(runs, tmp_path):
    write(runs / "report.md", "With https://github.com/huggingface/trl and judge-2024-08-06.")
    assert "a date" in runcard("build", runs, "-o", tmp_path / "site", "--anonymize").err
    write(runs / "runcard.toml", '[anonymize]\nallow = ["judge-2024-08-06"]')
    assert runcard("build", runs, "-o", tmp_path / "site", "--anonymize").status == 0


@pytest.mark.parametrize(("user", "status"), [("wumpus", 2), ("ubuntu", 0), ("jo", 0), ("4711", 0)])
def test_the_users_own_name_is_looked_for_unless_it_could_be_anybodys(
    runs, tmp_path, monkeypatch, user, status
):
    monkeypatch.setattr("getpass.getuser", lambda: user)
    write(runs / "report.md", f"Run by {user}.")
    assert runcard("build", runs, "-o", tmp_path / "site", "--anonymize").status == status


@pytest.mark.parametrize("name", ["baseline", "v2", "1000"])
def test_a_run_name_that_says_nothing_may_stand_in_the_text(runs, tmp_path, name):
    write_run(runs / name, learning())
    write(runs / "report.md", f"Against {name}.")
    assert runcard("build", runs, "-o", tmp_path / "site", "--anonymize").status == 0


@pytest.mark.parametrize(
    "settings", [{"model": "/ckpt/snarkle"}, {"model": "google/snarkle", "hub_model_id": "google/mine"}]
)
def test_a_local_model_and_one_of_the_authors_own_publisher_are_left_out(tmp_path, settings):
    write(write_run(tmp_path / "a", learning()) / "args.json", json.dumps(settings))
    assert runcard("build", tmp_path / "a", "-o", tmp_path / "a.html", "--anonymize").status == 0
    assert "snarkle" not in (tmp_path / "a.html").read_text()


def test_a_word_is_found_under_the_escapes_of_json(runs, tmp_path):
    rows = [row | {"zörvath": row["step"]} for row in learning()]
    write_run(runs / "extra", rows, best_model_checkpoint="/home/zörvath/out")
    assert "data packed in" in runcard("build", runs, "-o", tmp_path / "site", "--anonymize").err
