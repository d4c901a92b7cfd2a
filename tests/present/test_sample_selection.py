import base64
import json
import re
import zlib

import pytest
from sampled_runs import STEPS, group, write_groups, write_sampled_run
from support import runcard, write

from runcard.model.completion import Completion, Completions
from runcard.present.pages.samples import select_samples


def built(runs, *options):
    """The single file, and each run's training samples in it."""
    out = runs.parent / "report.html"
    outcome = runcard("build", runs, "-o", out, *options)
    assert outcome.status == 0, outcome.err
    page = out.read_text()
    packs = re.findall(r'id="pack:samples-run-([^"]+)">([^<]+)', page)
    return page, {name: json.loads(zlib.decompress(base64.b64decode(text)))[0] for name, text in packs}


def cards(samples):
    return [card for each in samples["groups"] for card in each["cards"]]


@pytest.mark.slow
def test_many_runs_in_one_file_keep_their_ends_an_example_of_each_filter_and_a_common_prompt(tmp_path):
    for number in range(45):
        write_sampled_run(tmp_path / f"runs/r{number}", prompts=2 + number % 3, padding=200)
    page, by_run = built(tmp_path / "runs")
    assert len(by_run) == 45 and sum(map(len, re.findall(r'"pack:samples[^<]+', page))) < 900_000
    for samples in by_run.values():
        assert {1, 15, STEPS} <= {each["step"] for each in samples["groups"]}
        assert {mark for card in cards(samples) for mark in card["marks"]} == {"wrong", "loops", "empty"}
        assert f"holds {len(cards(samples))} of the" in samples["coverage"]
    assert set.intersection(*(set(samples["prompts"]) for samples in by_run.values()))


def test_wrong_is_well_paid_only_above_its_group_or_a_right_one(tmp_path):
    groups = [
        group(1, "a", ("right", 1, 0), ("above the mean", 0, 0.9), ("low", 0, 0)),
        group(1, "b", ("right", 1, 9), ("right", 1, 0), ("above a right one", 0, 2)),
        group(1, "c", ("right", 1, 0), ("right", 1, 0), ("near miss", 0, 0.9)),
        group(2, "a", *[("tied", 0, 0.7)] * 3),
    ]
    samples = built(write_groups(tmp_path / "run", groups))[1]["run"]
    marked = {card["text"]["start"] for card in cards(samples) if card["marks"]}
    assert marked == {"above the mean", "above a right one"}
    assert "all that was saved in training: 12 completions" in samples["coverage"]
    assert not samples["filters"]["cut"]["offered"]


def test_a_long_shared_system_prompt_gives_way_to_the_question(tmp_path):
    groups = [group(1, "Be kind.\n" * 500 + question, ("yes", 1, 0)) for question in ("Why?", "How?")]
    prompts = built(write_groups(tmp_path / "run", groups))[1]["run"]["prompts"]
    assert {prompt["end"] for prompt in prompts.values()} == {"Why?", "How?"}


def test_samples_are_not_packed_when_left_out_and_are_searched_for_leaks_when_kept(tmp_path):
    plain = [("best", 1, 1), ("worst", 0, 0)]
    groups = [group(1, "a", *plain), group(2, "a", ("see\n/home/ada/x", 1, 0)), group(3, "a", *plain)]
    run = write_groups(tmp_path / "run", groups)
    assert "pack:samples" in built(run)[0] and "pack:samples" not in built(run, "--anonymize")[0]
    write(run / "runcard.toml", "[samples]\ninclude = false")
    assert "pack:samples" not in built(run)[0]
    write(run / "runcard.toml", "[samples]\ninclude = true")
    assert "/home/ada" in runcard("build", run, "-o", tmp_path / "a.html", "--anonymize").err


class Listed(Completions):
    def __init__(self, completions):
        self.completions = completions

    @property
    def steps(self):
        return sorted({completion.step for completion in self.completions})

    def at(self, step):
        return [completion for completion in self.completions if completion.step == step]


@pytest.mark.parametrize("in_sample", [True, False])
def test_what_must_be_shown_keeps_both_its_ends_under_any_budget(in_sample):
    saved = [Completion(step, "p", f"text {step}", {}, None) for step in range(50)]
    needed = Completion(23, "q", "a" * 300 + "b" * 9000 + "c" * 300, {}, None)
    sample = [*saved, needed] if in_sample else saved
    samples = select_samples(Listed([*saved, needed]), sample, weights={}, budget=0, must_show=[needed])
    assert samples.steps == [0, 23, 49]
    text = samples.sets[0].groups[1].cards[0].text
    assert text.start.startswith("a" * 300) and text.end.endswith("c" * 300) and text.left_out


def test_a_wanted_step_between_the_sampled_ones_is_read():
    saved = [Completion(step, "p", "text", {}, None) for step in range(0, 101, 2)]
    samples = select_samples(Listed(saved), saved[::10], weights={}, budget=0, wanted=[34])
    assert samples.steps == [0, 34, 100]
