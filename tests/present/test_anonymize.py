import base64
import io
import json
import re

import pytest
from PIL import Image, PngImagePlugin
from sampled_runs import group, write_groups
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
        ("report.md", "On gpu7:/fsx/ada.", "line 1: '/fsx/ada"),
        ("report.md", "In **/fsx/ada**.", "report.md: '/fsx/ada"),
        ("report.md", "Run on 2026\\_01\\_02.", "report.md: '2026_01_02'"),
        ("report.md", "By Snark  Works.", "a listed word"),
        ("report.md", "![a](a.png)", "the image 'a.png': it is damaged"),
        ("report.md", "![a](a.svg)", "the image a.svg: 'Zorvath'"),
        ("report.md", "Fine.\n\n{{ chart reward ylabel='By ZorvathLabs' }}", "report.md, line 3: 'Zorvath'"),
        ("report.md", "Type `{{ value quibble9 reward late }}`.", "report.md, in code: 'quibble9'"),
        ("runcard.toml", '[groups]\nquibble7 = ["quibble7_*"]', "the name 'quibble7' in runcard.toml"),
        ("runcard.toml", '[runs.quibble9]\nname = "Quibble9, ours"', "the name 'Quibble9, ours' in"),
        ("report.md", "Our [code](https://github.com/someone/x).", "an account link"),
    ],
)
def test_a_leak_is_refused_with_its_place(runs, tmp_path, name, text, place):
    write(runs / "runcard.toml", '[anonymize]\nwords = ["snark works"]')
    write(runs / "a.png", b"\x89PNG\0\0tEXtAuthor\0Zorvath\xff")
    write(runs / "a.svg", "<svg><text>Zorvath</text></svg>")
    write(runs / name, text)
    outcome = runcard("build", runs, "-o", tmp_path / "site", "--anonymize")
    assert (outcome.status, place in outcome.err) == (2, True), outcome.err
    assert not (tmp_path / "site").exists()


def test_a_metric_that_holds_a_name_is_named(runs, tmp_path):
    write_run(runs / "extra", [row | {"zorvath_score": row["step"]} for row in learning()])
    assert "the metric zorvath_score" in runcard("build", runs, "-o", tmp_path / "site", "--anonymize").err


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
    write_groups(runs / "extra", [group(step, "Who?", ("zörvath", 1, 0), ("I", 0, 0)) for step in (1, 2)])
    write(runs / "runcard.toml", '[samples]\ninclude = true\n[anonymize]\nwords = ["zörvath"]')
    assert "data packed in" in runcard("build", runs, "-o", tmp_path / "site", "--anonymize").err


def anonymous(runs, command="build"):
    return runcard(command, runs, "-o", runs.parent / "out", "--anonymize")


def with_advice_taken(runs, refusal):
    write(runs / "runcard.toml", refusal[refusal.index("[anonymize]") :])
    return anonymous(runs)


@pytest.mark.parametrize(
    ("kind", "leaks"),
    [
        ("a path", ["/cluster/home/ada", "~/ada", "/fsx/ada", "s3://adas-bucket", "gs://ada/x", "D:\\ada"]),
        ("a path", ["~ada/runs", "S3://Adas-bucket"]),
        ("a date", ["2026-3-14", "14Mar2026"]),
        ("a date", ["March 3rd, 2026", "3rd of March 2026", "14-03-2026", "20260314", "2026.03.14"]),
    ],
)
def test_paths_and_dates_are_found_in_any_spelling_and_can_be_allowed(runs, kind, leaks):
    write(runs / "report.md", "\n".join(f"See {leak} there." for leak in leaks))
    refusal = anonymous(runs).err
    for line, leak in enumerate(leaks, 1):
        assert f"report.md, line {line}: '{leak}' ({kind})" in refusal
    assert with_advice_taken(runs, refusal).status == 0


def test_a_date_that_is_wrapped_is_found_and_can_be_allowed(runs):
    write(runs / "report.md", "It ran on March 3rd,\n2026 and failed.")
    refusal = anonymous(runs).err
    assert "report.md, line 1: 'March 3rd, 2026' (a date)" in refusal
    assert with_advice_taken(runs, refusal).status == 0


def test_numbers_are_no_dates_and_ratios_no_paths(tmp_path):
    run = write_run(tmp_path / "a", [row | {"step": 20260300 + row["step"]} for row in learning(14)])
    write(run / "args.json", '{"seed": 20260314}')
    text = "With seed 20260314, at step 20260310: 0.20260314 of 20261399 in a/b/c, ~5/10. Mark 3, 2026."
    write(run / "report.md", text)
    assert anonymous(run).err == ""


def test_the_names_of_nested_and_hidden_runs_are_looked_for(runs):
    write_run(runs / "outputs/snark/frumious_seed1", learning(seed=4))
    write_run(runs / "bandersnatch", learning(seed=5), best_model_checkpoint="/fsx/jubjub/out")
    write(runs / "runcard.toml", 'hide_runs = ["bandersnatch"]')
    write(runs / "report.md", "The outputs of snark, frumious and bandersnatch, by jubjub.")
    found = re.findall(r"line 1: '(\w+)'", anonymous(runs).err)
    assert sorted(found) == ["bandersnatch", "frumious", "jubjub", "snark"]


def test_an_errors_module_is_left_out(tmp_path):
    rows = "".join(f"{{'loss': {1 / at}, 'learning_rate': 1e-05, 'epoch': {at}}}\n" for at in range(1, 9))
    error = "Traceback (most recent call last):\nsnarklab.io.ShardError: no shard\n"
    write(tmp_path / "runs/train.log", rows + error)
    assert anonymous(tmp_path / "runs").status == 0
    assert json.loads((tmp_path / "out/summary.json").read_text())["runs"][0]["crash"] == "ShardError"
    assert "snarklab" not in repr(contents(tmp_path / "out"))


@pytest.mark.parametrize("user", ["welch", "washington"])
def test_a_name_is_not_exempt_because_runcard_mentions_it(runs, monkeypatch, user):
    monkeypatch.setattr("getpass.getuser", lambda: user)
    for seed in (1, 2):
        write_run(runs / f"other_seed{seed}", learning(seed=seed + 5, gain=0.3))
    assert anonymous(runs).status == 0
    write_run(runs / "extra", [row | {f"{user}_score": row["step"]} for row in learning()])
    assert f"the metric {user}_score: '{user}'" in anonymous(runs).err


@pytest.mark.parametrize(("name", "status"), [("countdown", 0), ("anagrams", 2)])
def test_a_run_that_is_called_after_its_reward_has_a_way_through(tmp_path, name, status):
    runs = tmp_path / "runs"
    write_run(runs / name, [row | {f"rewards/{name}": row["reward"]} for row in learning()])
    outcome = anonymous(runs)
    assert outcome.status == status
    if status:
        assert f"the metric rewards/{name}" in outcome.err
        assert with_advice_taken(runs, outcome.err).status == 0


def test_to_allow_a_word_does_not_allow_a_longer_name(runs):
    write(runs / "report.md", "As quibble9 shows.")
    write(runs / "runcard.toml", '[anonymize]\nallow = ["quibble"]')
    assert "'quibble9'" in anonymous(runs).err


def test_images_lose_their_metadata_and_keep_their_look(runs):
    note = "Zorvath, 2026-01-02"
    exif, chunks = Image.Exif(), PngImagePlugin.PngInfo()
    artist, orientation, turned = 0x013B, 0x0112, 6
    exif.update({artist: note, orientation: turned})
    chunks.add_text("Author", note, zip=True)
    red, blue = (Image.new("RGB", (4, 2), colour) for colour in ("red", "blue"))
    red.save(runs / "a.png", pnginfo=chunks)
    red.save(runs / "a.jpg", exif=exif, comment=note)
    red.save(runs / "a.webp", exif=exif, xmp=note.encode(), lossless=True)
    red.save(runs / "a.gif", comment=note, save_all=True, append_images=[blue], duration=70)
    write(runs / "a.svg", f"<svg><!-- {note} --><metadata><dc:date>{note}</dc:date></metadata><g/></svg>")
    write(runs / "report.md", " ".join(f"![a](a.{kind})" for kind in ("png", "jpg", "webp", "gif", "svg")))
    assert anonymous(runs).status == 0
    page = (runs.parent / "out/index.html").read_text()
    *rasters, svg = map(base64.b64decode, re.findall(r'<img src="data:[^,]+,([^"]+)', page))
    assert svg == b"<svg><g/></svg>"
    images = [Image.open(io.BytesIO(data)) for data in rasters]
    assert "Zorvath" not in repr([rasters, [image.info for image in images]])
    assert [image.size for image in images] == [(4, 2), (2, 4), (2, 4), (4, 2)]
    assert images[0].tobytes() == red.tobytes()
    assert (images[3].n_frames, images[3].info["duration"]) == (2, 70)


def test_the_appendix_and_the_model_cards_hold_no_name(runs):
    for at, run in enumerate(runs.glob("quibble*")):
        settings = {
            "learning_rate": 1e-5,
            "seed": 20260314,
            "dataset": f"snark/sums{at}",
            "snark": {"mix": at},
        }
        write(run / "args.json", json.dumps(settings | {"run_name": run.name, "output_dir": "/fsx/snark"}))
    (runs / "report.md").unlink()
    assert anonymous(runs, "export").status == 0
    written = contents(runs.parent / "out")
    assert {"tables/settings.csv", "tables/compute.tex", "models/run-run-3/model-card.md"} <= set(written)
    assert [word for word in (*PRIVATE, "snark") if word in repr(written).lower()] == []
