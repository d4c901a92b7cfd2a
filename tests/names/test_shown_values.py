"""Which values of settings may be shown, and which settings are compared."""

import json

import pytest
from support import check, contents, learning, only_run, write, write_run

import runcard as api
from runcard.names.hyperparameters import short_names, showable

TOKEN = "hf_" + "aB3d" * 8


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("anything.at_all", 0.5, 0.5),
        ("use_my_trick", False, False),
        ("kl_per_token", True, True),
        ("max_tokens", 512, 512),
        ("epsilon_high", None, "unset"),
        ("algorithm.adv_estimator", "rloo", "rloo"),
        ("normalize_mode", "constant", "constant"),
        ("actor.model.path", "Qwen/Qwen3-4B", "Qwen/Qwen3-4B"),
        ("data.train_files", "/home/ines/a.parquet, ~/b.parquet", "a.parquet, b.parquet"),
        ("dataset", r"C:\Users\ines\sums.jsonl", "sums.jsonl"),
        ("dataset", "https://example.org/sums.jsonl?signature=abc", "sums.jsonl"),
        ("code.commit", "0123abcd" * 5, "0123abcd"),
        ("code.reward.answer_key", "0123abcd" * 8, "0123abcd"),
        ("recipe", "quince", None),
        ("normalize_mode", "see my notes", None),
        ("rollout", ("n",), None),
        ("db.password", 1234, None),
        ("apiKey", 1234, None),
        ("auth.model", "tiny", None),
        ("slack_user_id", 1234, None),
        ("model", TOKEN, None),
        ("loss_type", "f00d" * 10, None),
        ("loss_type", "/home/ines/loss.py", None),
        ("dataset", "/home/ines/", None),
        ("dataset", "https://ines:sesame@example.org", None),
        ("code.commit", "sesame", None),
    ],
)
def test_what_a_comparison_may_show(name, value, expected):
    assert showable(name, value) == expected


def test_a_name_is_cut_to_the_shortest_end_that_tells_it_from_the_others():
    expected = {
        "training.learning_rate": "learning_rate",
        "actor_rollout_ref.rollout.n": "rollout.n",
        "actor_rollout_ref.actor.optim.lr": "actor.optim.lr",
        "critic.optim.lr": "critic.optim.lr",
        "policy.model.path": "model.path",
        "rewards.0.weight": "rewards.0.weight",
        "beta": "beta",
        "dpo.beta": "dpo.beta",
        "code.reward.correct": "code.reward.correct",
    }
    assert short_names(expected) == expected


def seeds_with(folder, *settings):
    for seed, own in enumerate(settings):
        write(write_run(folder / f"a_seed{seed}", learning(seed=seed)) / "args.json", json.dumps(own))
    return folder


def test_speed_and_memory_keep_no_seeds_apart_but_the_batch_size_does(tmp_path):
    usual = {"vllm": {"gpu_memory_utilization": 0.2}, "train": {"batch_size": 8}}
    faster = {"vllm": {"gpu_memory_utilization": 0.8}, "train": {"batch_size": 8, "use_compile": True}}
    larger = usual | {"train": {"batch_size": 16}}
    runs = check(seeds_with(tmp_path, usual, faster, larger))["runs"]
    assert [run["group"] for run in runs] == ["a", "a", None]


@pytest.mark.parametrize("anonymize", [False, True])
def test_no_token_or_home_path_is_written(tmp_path, anonymize):
    def settings(at):
        return {
            "dataset": f"/home/zorvath/plimsums{at}",
            "model_path": f"{TOKEN}{at}",
            "wandb": {"key": f"{TOKEN}{at}"},
            "password": 86421357 + at,
            "mix": {"/home/zorvath/sums": at},
        }

    runs = seeds_with(tmp_path / "runs", settings(0), settings(1))
    api.build(runs, tmp_path / "site", anonymize=anonymize)
    written = b"".join(contents(tmp_path / "site").values())
    assert not any(word.encode() in written for word in (TOKEN, "zorvath", "8642135", "8,642", "86,421"))
    assert (b"plimsums" in written) != anonymize


def test_a_runs_own_settings_stay_the_listed_ones(tmp_path):
    settings = {"algorithm": {"adv_estimator": "grpo", "horizon": 9}, "rollout": {"n": 8}, "n": 3}
    run = only_run(seeds_with(tmp_path, settings))
    assert run["settings"] == {"algorithm.adv_estimator": "grpo", "rollout.n": 8}
