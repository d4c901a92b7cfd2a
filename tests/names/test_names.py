"""The one parser of names, as a table."""

import pytest

from runcard.names import paths
from runcard.names.models import is_hosted, is_published, starts_as_published
from runcard.names.name import Role, key_of, parse, process_in, seed_of, seed_stem
from runcard.names.references import is_outsider, is_prompted
from runcard.names.training import Phase, phase_of, says_trained
from runcard.names.words import TABLES, key_words, pieces_in, words_in

SAYS_NOTHING = {"step": None, "seed": None, "date": "", "sizes": set(), "role": None}
SAYS_NOTHING |= {"is_picked": False, "is_final": False}
# Each name with its label, and all else that it says.
NAMES = {
    "ours": ("ours", {}),
    "dapo_checkpoint-40_metrics": ("dapo", {"step": 40}),
    "steps_10": ("", {"step": 10}),
    "global_step_0": ("", {"step": 0}),
    "ours-ITER=500": ("ours", {"step": 500}),
    "chkpt30": ("", {"step": 30}),
    "sft_step100_rl_step20": ("sft_rl", {"step": 20}),
    "step10k": ("step10k", {}),
    "step1.5": ("step1.5", {}),
    "multistep3": ("multistep3", {}),
    "ours_seed_42": ("ours_seed_42", {"seed": 42}),
    "lr1e-5-s0": ("lr1e-5-s0", {"seed": 0}),
    "bs8": ("bs8", {}),
    "s1k": ("s1k", {}),
    "results_2026-01-02T10-00-00.123456": ("", {"date": "2026-01-02T10-00-00.123456"}),
    "ours_20260108_153910": ("ours", {"date": "20260108_153910"}),
    "aime2025": ("aime2025", {}),
    "Qwen2.5-1.5B_from_7b": ("Qwen2.5-1.5B_from_7b", {"sizes": {"1.5b", "7b"}}),
    "base_model": ("base", {"role": Role.BASE}),
    "baseline2_long": ("baseline2_long", {"role": Role.BASELINE}),
    "Qwen-Base-GRPO": ("Qwen-Base-GRPO", {}),
    "ours (best)": ("ours", {"is_picked": True}),
    "best_of_8": ("of_8", {}),
    "ours_final": ("ours", {"is_final": True}),
    "half_data": ("half_data", {}),
    "grpo+": ("grpo+", {}),
    "größe_7": ("größe_7", {}),
    "": ("", {}),
}


@pytest.mark.parametrize("text", NAMES)
def test_what_a_name_says(text):
    label, says = NAMES[text]
    name = parse(text)
    assert (name.label, {key: getattr(name, key) for key in SAYS_NOTHING}) == (label, SAYS_NOTHING | says)


@pytest.mark.parametrize(
    ("function", "text", "expected"),
    [
        (words_in, "Qwen2.5-1.5B_lr2.5e-4", ["qwen2.5", "1.5b", "lr2.5e-4"]),
        (words_in, "HumanEval+ (a+b)", ["humaneval", "plus", "a", "b"]),
        (pieces_in, "lr3e-5_Seed1/0.5b", ["lr", "3e-5", "seed", "1", "0.5", "b"]),
        (key_words, "train/gradNorm", ["train", "grad", "norm"]),
        (seed_stem, "ours_seed1_v2", "ours_v2"),
        (seed_stem, "ours/3", "ours"),
        (seed_stem, "ours_s1_20260108", "ours"),
        (seed_stem, "ours_3", None),
        (seed_of, "lr1e-5_seed2", 2),
        (seed_of, "ours/3", 3),
        (seed_of, "lr1e-5", None),
        (process_in, "rollouts_rank_3", 3),
        (process_in, "frank3", None),
        (paths.users_in, "in /home/ada/x, C:\\Users\\bo\\y and /scratch/users/cy", {"ada", "bo", "cy"}),
        (paths.users_in, "eval/__home__ada__ours/a.json", {"ada"}),
        (paths.users_in, "system/user/assistant", set()),
        (paths.ends_in_home, "/fsx/ada", True),
        (paths.ends_in_home, "/fsx/ada/data", False),
        (paths.without_home, "/Users/Ada King/out/ours", "out/ours"),
        (paths.without_home, "/home/ada", ""),
        (paths.without_home, "ablation/scratch/seed1", "ablation/scratch/seed1"),
        (paths.with_home_elided, "eval/__mnt__home__ada__ours/a.json", "eval/…__ours/a.json"),
        (paths.with_home_elided, "x/scratch/y/C__Users__ada__ours/a.json", "x/scratch/y/…__ours/a.json"),
        (paths.with_home_elided, "eval/__user__ada/a.json", "eval/…/a.json"),
        (paths.with_home_elided, "eval/Qwen__Qwen3-4B/a.json", "eval/Qwen__Qwen3-4B/a.json"),
        (paths.telling_parts, "~/outputs/sweep\\ours/checkpoint-40/hf", ["sweep", "ours"]),
        (paths.last_name, "/home/ada/ours/seed1/final", "ours/seed1"),
        (paths.last_name, "/home/ada/checkpoint-9", ""),
        (paths.is_container, "eval_results", True),
        (paths.is_container, "checkpoint-40", False),
        (paths.is_container, "2026-01-02", False),
        (is_published, "Qwen/Qwen2.5-Math-7B-Instruct", True),
        (is_published, "me/Qwen3-4B-Base-GRPO", False),
        (is_published, "", False),
        (starts_as_published, "Qwen3-4B_cot", True),
        (starts_as_published, "ours_qwen3", False),
    ],
)
def test_words_seeds_and_paths(function, text, expected):
    assert function(text) == expected


@pytest.mark.parametrize(
    ("one", "other", "are_same"),
    [
        ("lr_3e-5", "LR3e-5", True),
        ("ours_seed_1", "seed1-ours", True),
        ("lr_1_beta_2", "lr_2_beta_1", False),
        ("grpo", "grpo+", False),
    ],
)
def test_spellings_of_one_name(one, other, are_same):
    assert (key_of(one) == key_of(other)) == are_same


def names_no_run(example):
    return parse(example).label == "ours"


def names_only_a_folder(example):
    return paths.is_container(example) and bool(parse(example).label)


HOLDS = {
    "hosted": is_hosted,
    **dict.fromkeys(("untuned", "unchanged", "asked"), is_prompted),
    **dict.fromkeys(("outsider", "guesser"), is_outsider),
    **dict.fromkeys(("content", "written", "evaluation", "weights"), names_no_run),
    **dict.fromkeys(("folders", "dumps", "completions"), names_only_a_folder),
    "final": lambda example: parse(example).is_final and names_no_run(example),
    "picked": lambda example: parse(example).is_picked and names_no_run(example),
    "base": lambda example: parse(example).role is Role.BASE,
    "baseline": lambda example: parse(example).role is Role.BASELINE,
    "before": lambda example: phase_of(example) is Phase.BEFORE,
    "after": lambda example: phase_of(example) is Phase.AFTER,
    **dict.fromkeys(("supervised", "preference", "reinforcement", "tuning"), says_trained),
    "negation": lambda example: not says_trained(example),
    "family": is_published,
    "release": is_published,
}


@pytest.mark.parametrize("table", TABLES)
def test_each_entry_has_an_example_that_holds_because_of_it(table):
    for entry, example in TABLES[table].items():
        spellings = entry.split()
        word = next(
            word for word in words_in(example) if word in spellings or pieces_in(word)[0] in spellings
        )
        assert HOLDS[table](example), entry
        for spelling in spellings:
            assert HOLDS[table](example.lower().replace(word, spelling)), spelling
        assert not HOLDS[table](example.lower().replace(word, "zork")), entry
