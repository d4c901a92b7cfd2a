"""Each rule on small logs whose truth is plain: what it must say, and near misses that it must pass."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase

import numpy as np
import pytest
from support import check, only_run, rows_of, write_run

from runcard.diagnose.rules import RULES

STEPS = np.arange(1, 101)
NAN = float("nan")


def line(first, last, noise=0.0):
    return np.linspace(first, last, 100) + noise * np.random.default_rng(0).normal(size=100)


def level(value):
    return line(value, value)


def path(*corners, noise=0.0):
    """Straight lines through (step, value) corners."""
    return np.interp(STEPS, *zip(*corners)) + line(0, 0, noise)


def but(values, first, last, value):
    return np.where((first <= STEPS) & (last >= STEPS), value, values)


RISING, FLAT, FALLING = line(0.2, 0.8, 0.01), line(0.5, 0.5, 0.01), line(2, 1, 0.01)
GRADIENT, KL = line(1, 1, 0.05), line(0.02, 0.02, 0.001)


def grpo(**columns):
    return {"reward": RISING, "reward_std": level(0.3)} | columns


def stalled(**columns):
    return grpo(reward=FLAT) | columns


def dpo(margin, accuracy, **columns):
    return {"loss": FALLING, "rewards__margins": margin, "rewards__accuracies": accuracy} | columns


def parts(**functions):
    return grpo(reward=sum(functions.values()), **{f"rewards__{name}": v for name, v in functions.items()})


@dataclass
class Log:
    """Columns of 100 steps. `evaluated` holds a few values per key, spread evenly over them."""

    columns: dict
    evaluated: dict = field(default_factory=dict)
    planned: int = 100

    def written(self, folder):
        rows = rows_of(**self.columns)
        for key, values in self.evaluated.items():
            rows += rows_of(100 // len(values), **{key: values})
        return write_run(folder, rows, max_steps=self.planned)


@dataclass
class Hit:
    log: Log | dict
    severity: str
    onset: int
    # A * stands for any text.
    message: str


COLLAPSE = path((1, 0.2), (40, 0.8), (60, 0.8), (62, 0.2), noise=0.01)
DIP = path((1, 0.2), (30, 0.8), (50, 0.8), (52, 0.2), (65, 0.2), (67, 0.8), noise=0.01)
SLIGHT_DIP = but(line(0.5, 0.5, 0.03), 50, 65, line(0.34, 0.34, 0.03))
DROP = path((1, 0.2), (49, 0.6), (51, 0.45), (100, 0.6), noise=0.01)
SLIDE = path((1, 0.6), (30, 0.6), (100, 0.3), noise=0.02) + 0.06 * np.sin(STEPS / 1.5)
RESTARTING = np.tile(np.linspace(1e-4, 1e-5, 50), 2)
STEPPED = path((1, 2), (30, 1), noise=0.01) + but(level(0), 51, 100, 0.12)
PLATEAU = path((1, 0.2), (40, 0.9), noise=0.01)
TURN = [2, 1.5, 1.2, 1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6]
CUT, LENGTH = "completions__clipped_ratio", "completions__mean_length"
GAP, RATIO = "sampling__sampling_logp_difference__mean", "sampling__importance_sampling_ratio__mean"
EPOCHS = STEPS / 25
STAIRS = 1.5 - 0.3 * np.ceil(EPOCHS) + line(0, 0, 0.01)
ONE_EPOCH = line(1, 1, 0.1)[:25].round(4)
MEMORY, TIMES = "perf__max_memory_allocated_gb", line(10, 40, 0.5)

HITS = {
    "memorising": [
        Hit(
            {"loss": STAIRS, "epoch": EPOCHS},
            "note",
            25,
            "The training loss dropped in a step at the start of three epochs (first from 1.?? to 0.??? at "
            "step 26). That is usual*no evidence of a better model.",
        ),
        # Each epoch's first row is still mostly of the last one.
        Hit({"loss": np.append(STAIRS[0], STAIRS[:-1]), "epoch": EPOCHS}, "note", 25, "*three epochs*"),
        Hit({"loss": STAIRS[:50], "epoch": np.ceil(EPOCHS) - 1}, "note", 25, "*as an epoch began*"),
    ],
    "frozen-evaluation": [
        Hit(
            Log({"loss": FALLING}, {"eval_loss": [1.9, 1.8, 1.7] + [1.6234] * 7}),
            "warning",
            40,
            "`eval_loss` was the same to the last digit (1.62) in seven evaluations from step 40 on, while "
            "the training loss went from 1.5? to 1.??.",
        ),
        Hit(Log(grpo(), {"eval_reward": [571 / 1319] * 5}), "warning", 20, "*the training reward went*"),
    ],
    "memory-growth": [
        Hit(
            grpo(**{MEMORY: line(40, 70)}),
            "note",
            1,
            "GPU memory climbed steadily, from 45.6 to 67.4 GB. `*` gained 30 GB every 100 steps.",
        ),
        Hit(
            Log(grpo(ram_percent=40 + 0.3 * STEPS), planned=400),
            "warning",
            1,
            "Host memory climbed steadily, *%; at that rate it runs out near step 200 of 400.*",
        ),
    ],
    "slowdown": [
        Hit(
            grpo(step_time=TIMES, **{LENGTH: level(200)}),
            "note",
            1,
            "Steps took ever longer: `step_time` rose from 15.? to 37.?, although the text did not grow.",
        ),
        Hit({"loss": FALLING, "step_time": line(2, 40, 0.5)}, "warning", 1, "*rose from * to 3?.?."),
    ],
    "collapse": [
        Hit(
            grpo(reward=COLLAPSE, kl=but(but(KL, 1, 5, 0), 61, 64, 5)),
            "error",
            61,
            "The reward collapsed from step 61 (0.796 down to 0.178 at step 70) and never recovered. "
            "Meanwhile KL reached 5.",
        ),
        Hit(
            grpo(reward=DIP),
            "warning",
            51,
            "The reward collapsed from step 51 (0.817 down to 0.187 at step 55) and had recovered by "
            "about step 68.",
        ),
        Hit(
            grpo(reward=np.minimum(DIP, but(level(1), 85, 100, 0.4))),
            "error",
            85,
            "The reward collapsed from step 85 (0.793 down to 0.400) and never recovered. "
            "It also fell from step 51.",
        ),
        Hit(
            grpo(reward=path((1, 0.2), (30, 0.8), (50, 0.8), (52, 0.2), (70, 0.2), (75, 0.55), noise=0.01)),
            "warning",
            51,
            "The reward collapsed from step 51 (0.817 down to 0.178 at step 70) and recovered only in part.",
        ),
        Hit(
            grpo(reward=SLIGHT_DIP, grad_norm=but(GRADIENT, 50, 55, 40)),
            "warning",
            50,
            "*Meanwhile the gradient norm reached 40.",
        ),
        Hit(grpo(reward=path((1, 0.6), (100, 0.05), noise=0.03)), "error", 13, "*and never recovered."),
        Hit(
            grpo(reward=path((1, 0.6), (20, 0.6), (50, 0.1), (80, 0.6), noise=0.03)),
            "warning",
            23,
            "*and had recovered by about step 7?.",
        ),
        Hit(
            grpo(reward=SLIDE, **{LENGTH: path((30, 300), (90, 1))}),
            "error",
            52,
            "*Meanwhile the answers became empty, from 2?? tokens.",
        ),
        Hit(
            grpo(reward=SLIDE, entropy=path((40, 1), (70, 0.1))),
            "error",
            52,
            "*Meanwhile entropy fell from 0.805 to 0.100.",
        ),
        Hit(
            Log(grpo(reward=SLIDE), {"eval_reward": [0.5, 0.5, 0.3, 0.1, 0.05]}),
            "error",
            52,
            "*Meanwhile `eval_reward` fell from 0.500 to 0.*",
        ),
        Hit(
            Log(
                {"reward_std": level(0.3), LENGTH: path((60, 300), (70, 9))},
                {"eval_reward": [0.1, 0.4, 0.5, 0.01, 0]},
            ),
            "error",
            80,
            "In evaluation, the reward collapsed from step 80 (0.500 down to 0 at step 100)*",
        ),
    ],
    "constant-reward": [
        Hit(parts(right=RISING, language=np.where(STEPS % 10, 1, 0.99)), "warning", 1, "*1, in 90% of*"),
        Hit(
            parts(right=RISING, style=level(1)) | {"rewards__style__std": level(0)},
            "warning",
            1,
            "`style` was 1 in every logged batch, so it taught nothing.",
        ),
        Hit(
            parts(right=RISING, format=but(level(1), 50, 51, 0.9)),
            "note",
            1,
            "`format` sat at its highest value, 1, in 98% of the logged batches, so it taught little.",
        ),
        Hit(
            parts(format=RISING, right=but(level(-1), 50, 51, -0.9)),
            "warning",
            1,
            "`right` sat at its lowest value, -1, in 98% of the logged batches, so it taught little.",
        ),
    ],
    "dead-reward": [
        Hit(
            parts(a=RISING, b=level(0)) | {"rewards__a__std": level(0.5)},
            "warning",
            1,
            "One of its two reward functions never fired. `b` gave 0 or no score in every logged batch.",
        ),
        Hit(
            parts(a=RISING, length_penalty=level(0)),
            "note",
            1,
            "One of its two reward functions never fired. `length_penalty` gave 0 or no score in "
            "every logged batch.",
        ),
        Hit(
            parts(a=RISING, penalty=level(0)) | {"rewards__b": level(NAN)},
            "warning",
            1,
            "Two of its three reward functions never fired. `b` and `penalty` gave 0 or no score in "
            "every logged batch.",
        ),
        Hit(
            parts(a=level(0)),
            "warning",
            1,
            "Its reward function never fired. `a` gave 0 or no score in every logged batch.",
        ),
        Hit(
            parts(a=level(0), b=level(0)),
            "warning",
            1,
            "None of its two reward functions ever fired. `a` and `b` gave 0 or no score in every "
            "logged batch.",
        ),
    ],
    "entropy-collapse": [
        Hit(
            stalled(entropy=path((40, 1), (50, 0.05))),
            "warning",
            42,
            "Entropy fell from 1 to 0.0500, so the policy had nearly stopped exploring.",
        ),
        Hit(
            grpo(entropy=path((1, 1), (15, 0.06))),
            "note",
            4,
            "Entropy fell from 0.866 to 0.0600, so the policy had nearly stopped exploring.",
        ),
    ],
    "entropy-explosion": [
        Hit(
            grpo(entropy=path((1, 1), (30, 0.5), (60, 0.5), (80, 2))),
            "warning",
            60,
            "Entropy rose from 0.500 to 2.",
        ),
    ],
    "format-only": [
        Hit(
            parts(format=line(0, 2, 0.01), right=path((40, 0.5), (60, 0.3))),
            "warning",
            1,
            "All of the gain came from rewards for format or length, while `right` fell from 0.500 to 0.300*",
        ),
        Hit(
            parts(format=RISING, right=FLAT[::-1]),
            "note",
            1,
            "* of the gain came from rewards for format or length, while `right` did not clearly rise *",
        ),
        Hit(
            parts(format=line(0, 2, 0.01), right=line(0.2, 0.4, 0.01) + 0.01 * np.sin(STEPS)),
            "note",
            1,
            "9?% of the gain came from rewards for format or length, though `right` rose too, *",
        ),
    ],
    "frozen-weights": [
        Hit(
            {"loss": np.tile(ONE_EPOCH, 4), "epoch": EPOCHS},
            "error",
            1,
            "Each epoch repeated the last one's losses, to the last digit, throughout.",
        ),
        Hit({"loss": np.tile(ONE_EPOCH, 4)}, "error", 1, "The same 25 losses came again and again*"),
        Hit(
            stalled(grad_norm=but(GRADIENT, 30, 100, 0)),
            "error",
            30,
            "The gradient was exactly 0 from step 30 on, although rewards differed within groups.",
        ),
        Hit(
            stalled(grad_norm=but(GRADIENT, 70, 100, 0)),
            "warning",
            70,
            "The gradient was exactly 0 from step 70 on, although rewards differed within groups.",
        ),
        Hit(
            stalled(grad_norm=but(GRADIENT, 30, 70, 0)),
            "warning",
            30,
            "The gradient was exactly 0 from step 30 to 70, although rewards differed within groups.",
        ),
        Hit(
            grpo(grad_norm=but(GRADIENT, 30, 100, 0)),
            "warning",
            30,
            "The gradient was exactly 0 from step 30 on, although rewards differed within groups.",
        ),
        Hit(
            {"loss": FLAT, "grad_norm": level(0)},
            "error",
            1,
            "The gradient was exactly 0 throughout, although the loss was not.",
        ),
        Hit(stalled(learning_rate=level(0)), "error", 1, "The learning rate was 0 throughout."),
    ],
    "grad-spike": [
        Hit(
            grpo(reward=but(RISING, 51, 100, RISING - 0.2), grad_norm=but(GRADIENT, 50, 50, 40)),
            "warning",
            50,
            "*followed by a worse reward*",
        ),
        Hit(
            grpo(reward=COLLAPSE, grad_norm=but(GRADIENT, 80, 80, 40)),
            "note",
            80,
            "One gradient spike reached 40 *",
        ),
        Hit(
            grpo(grad_norm=but(GRADIENT, 50, 50, 40)),
            "note",
            50,
            "One gradient spike (40 at step 50) did no visible harm to the reward. That is 39 times "
            "the level around it (1.02).",
        ),
        Hit(
            grpo(reward=DROP, grad_norm=but(but(GRADIENT, 50, 50, 40), 20, 20, 30)),
            "note",
            50,
            "The largest of two gradient spikes reached 40 at step 50. That is *",
        ),
        Hit(
            grpo(reward=but(line(0.5, 0.5, 0.1), 51, 55, 0.38), grad_norm=but(GRADIENT, 50, 50, 40)),
            "note",
            50,
            "One gradient spike reached 40 at step 50. That is *",
        ),
        Hit(
            grpo(grad_norm=but(GRADIENT, 99, 99, 40)),
            "note",
            99,
            "One gradient spike reached 40 at step 99. That is *",
        ),
        Hit(
            {"loss": but(FALLING, 51, 100, FALLING + 0.3), "grad_norm": but(GRADIENT, 50, 50, 40)},
            "warning",
            50,
            "One gradient spike (40 at step 50) was followed by a worse loss. That is *",
        ),
        Hit(
            {"grad_norm": but(GRADIENT, 50, 50, 40)},
            "note",
            50,
            "One gradient spike reached 40 at step 50. That is *",
        ),
    ],
    "incomplete": [
        Hit(
            Log(grpo(), {"train_runtime": [60]}, planned=200),
            "note",
            100,
            "* 100 of 200. The Trainer closed the run itself*",
        ),
        Hit(Log(grpo(), planned=103), "note", 100, "The log stops at step 100 of 103."),
    ],
    "kl-runaway": [
        Hit(stalled(kl=but(KL, 60, 100, 2)), "warning", 60, "KL stayed high from step 60 on, ending near 2."),
        Hit(grpo(objective__kl=level(60)), "note", 1, "KL stayed high throughout, ending near 60."),
    ],
    "kl-spike": [
        Hit(
            grpo(kl=but(KL, 50, 50, 0.5)),
            "note",
            50,
            "One KL spike (0.500 at step 50) did no visible harm to the reward. That is 24 times the "
            "level around it (0.0204).",
        ),
    ],
    "length-drift": [
        Hit(
            stalled(**{LENGTH: path((40, 100), (60, 200), noise=1)}),
            "warning",
            40,
            "Completions grew from 100 to 200 tokens, with no clear gain in reward.",
        ),
        Hit(
            grpo(**{LENGTH: path((40, 200), (60, 100), noise=1)}),
            "note",
            40,
            "Completions shrank from 200 to 99.8 tokens.",
        ),
        Hit(
            grpo(**{LENGTH: path((40, 200), (60, 1))}),
            "warning",
            40,
            "The answers became empty, from 200 tokens.",
        ),
    ],
    "loss-spike": [
        Hit(
            {"loss": but(FALLING, 50, 50, 6)},
            "note",
            50,
            "One loss spike (6 at step 50) passed. That is 3.9 times the level around it (1.53).",
        ),
        Hit(
            {"loss": path((1, 2), (30, 1), (60, 1), (62, 3), noise=0.01)},
            "error",
            61,
            "The loss fell to 0.998, then rose from step 61 to 3.00, and did not come back.",
        ),
        Hit(
            {"loss": path((1, 2), (30, 1), (60, 1), (62, 1.5), noise=0.01)},
            "warning",
            61,
            "The loss fell to 0.998, then rose from step 61 to 1.50, and did not come back.",
        ),
        Hit(
            {"loss": path((1, 2), (30, 1), (100, 1.35), noise=0.01)},
            "warning",
            39,
            "The loss fell to 1.0?, then rose from step 39 to 1.3?, and did not come back.",
        ),
        Hit(
            {"loss": STEPPED, "learning_rate": RESTARTING},
            "warning",
            51,
            "The loss stepped up from 1.01 to 1.12 at step 51, where the learning rate started again.",
        ),
        Hit(
            {"loss": STEPPED, "learning_rate": np.tile(path((1, 1e-6), (5, 1e-4), (50, 5e-5))[:50], 2)},
            "warning",
            51,
            "The loss stepped up * at step 51, where the learning rate started again.",
        ),
        Hit(
            {"loss": path((1, 2), (30, 1), (45, 1), (55, 1.8), (65, 1.8), (75, 1), noise=0.01)},
            "note",
            47,
            "The loss rose from 1.0? to 1.82 after step 47, and was back by about step 75.",
        ),
        Hit({"loss": [2, 2, 2, 2, 2, 2.5, 3, 4, 5, 6, 7, 8]}, "error", 6, "The loss diverged, from 2 to 8."),
        Hit(
            {"loss": [2, 1.8, 1.6, 1.4, 1.2, 1, 1, 1, 1, 4, 1.8, 1.8, 1.8, 1.8, 1.8]},
            "note",
            10,
            "One loss spike reached 4 at step 10. That is 2.2 times the level around it (1.80).",
        ),
    ],
    "masked-labels": [
        Hit({"loss": level(0)}, "error", 1, "The loss was exactly 0 from the first row on."),
        Hit(
            {"loss": level(0), "mean_token_accuracy": level(0)},
            "error",
            1,
            "The loss and the token accuracy were exactly 0 from the first row on.",
        ),
    ],
    "negative-kl": [
        Hit(
            grpo(kl=but(KL, 50, 80, -0.2)),
            "warning",
            50,
            "KL was negative from step 50 to 80, at -0.200 on average.",
        ),
    ],
    "no-progress": [
        Hit(
            stalled(kl=line(0, 0.0023), learning_rate=line(1e-6, 0)),
            "warning",
            1,
            "KL never passed 0.003, so the policy hardly moved. The learning rate peaked at 1e-6.",
        ),
        Hit(stalled(kl=KL), "warning", 1, "The headline metric did not change by enough to matter."),
        Hit(stalled(kl=level(0)), "warning", 1, "The headline metric did not change by enough to matter."),
    ],
    "no-signal": [
        Hit(
            stalled(
                reward=but(FLAT, 41, 100, 0),
                reward_std=but(level(0.3), 41, 100, 0),
                grad_norm=but(GRADIENT, 41, 100, 0),
            ),
            "error",
            41,
            "Every reward was 0, every group was tied and the gradient was 0 from step 41 on. That is"
            " 60% of the logged batches.",
        ),
        Hit(
            stalled(frac_reward_zero_std=but(level(0.2), 71, 100, 0.97), grad_norm=but(GRADIENT, 80, 80, 0)),
            "warning",
            71,
            "The mean reward was 0.501 and nearly every group was tied from step 71 on. That is 30% "
            "of the logged batches.",
        ),
        Hit(
            stalled(frac_reward_zero_std=but(level(0.2), 11, 80, 1)),
            "warning",
            11,
            "The mean reward was 0.501 and every group was tied from step 11 to 80. That is 70% of "
            "the logged batches.",
        ),
        Hit(
            grpo(frac_reward_zero_std=but(level(0.2), 1, 30, 1)),
            "note",
            1,
            "The mean reward was 0.287 and every group was tied from step 1 to 30. That is 30% of the"
            " logged batches.",
        ),
        Hit(
            stalled(reward=level(1), frac_reward_zero_std=level(0.97)),
            "error",
            1,
            "The mean reward was 1 and nearly every group was tied throughout.",
        ),
        Hit(
            stalled(frac_reward_zero_std=np.where(STEPS % 3, 1, 0.75)),
            "warning",
            1,
            "92% of all groups were tied, so there was little to learn from.",
        ),
    ],
    "non-finite": [
        Hit({"loss": but(FALLING, 50, 50, NAN)}, "note", 50, "`loss` was NaN or infinite at step 50."),
        Hit({"loss": but(FALLING, 100, 100, NAN)}, "note", 100, "`loss` was NaN or infinite at step 100."),
        Hit(
            {"score": but(RISING, 51, 100, NAN)},
            "warning",
            51,
            "`score` was NaN or infinite from step 51 on.",
        ),
        Hit(
            grpo(loss=level(0.1), grad_norm=but(GRADIENT, 51, 100, NAN)),
            "warning",
            51,
            "`grad_norm` was NaN *",
        ),
        Hit(
            {"loss": but(FALLING, 51, 100, 0), "grad_norm": but(GRADIENT, 51, 100, 0)},
            "error",
            51,
            "*(inferred).",
        ),
        Hit(
            {"loss": but(FALLING, 51, 100, 0), "grad_norm": but(but(GRADIENT, 51, 100, NAN), 9, 9, NAN)},
            "error",
            51,
            "`grad_norm` was NaN or infinite from step 51 on. The loss reads 0 there, which is how "
            "the Trainer's filter shows NaN.",
        ),
        Hit(
            {"loss": but(FALLING, 51, 100, NAN), "grad_norm": but(GRADIENT, 41, 100, NAN)},
            "error",
            51,
            "`loss` was NaN or infinite from step 51 on. Also in `grad_norm`.",
        ),
        Hit(
            {"loss": but(FALLING, 51, 100, 0)},
            "error",
            51,
            "The loss dropped from 1.52 to exactly 0 from step 51 on, which is how the Trainer logs "
            "NaN (inferred).",
        ),
        Hit(
            {"loss": FALLING, "grad_norm": but(GRADIENT, 51, 100, NAN)},
            "warning",
            51,
            "`grad_norm` was NaN or infinite from step 51 on.",
        ),
        Hit(
            {"loss": FLAT, "grad_norm": but(GRADIENT, 51, 100, NAN)},
            "error",
            51,
            "`grad_norm` was NaN or infinite from step 51 on.",
        ),
        Hit(
            {"loss": FALLING, "grad_norm": but(but(GRADIENT, 100, 100, NAN), 9, 9, NAN)},
            "note",
            9,
            "`grad_norm` was NaN or infinite in 2 of 100 rows, first at step 9.",
        ),
        Hit(grpo(kl=but(KL, 51, 100, NAN)), "warning", 51, "`kl` was NaN or infinite from step 51 on."),
        Hit(
            Log({"loss": FALLING}, {"eval_loss": [NAN]}),
            "warning",
            100,
            "`eval_loss` was NaN or infinite throughout.",
        ),
    ],
    "overfitting": [
        Hit(Log(grpo(), {"eval_reward": [0.1, 0.8, 0.7, 0.6, 0.5]}), "warning", 40, "*highest at step 40*"),
        Hit(
            Log({"loss": FALLING}, {"eval_loss": TURN}),
            "warning",
            40,
            "`eval_loss` was lowest at step 40 (1), then rose to 1.55. Meanwhile the training loss did not "
            "rise.",
        ),
        Hit(
            Log({"loss": FALLING}, {"eval_loss": TURN, "eval_accuracy": np.linspace(0.5, 0.9, 10)}),
            "note",
            40,
            "*did not rise. `eval_accuracy` did not suffer.",
        ),
        Hit(
            Log(
                {"loss": FALLING},
                {"eval_loss": TURN, "eval_accuracy": [0.3, 0.7, 0.8, 0.9, 0.88, 0.86, 0.84, 0.82, 0.8, 0.8]},
            ),
            "warning",
            40,
            "`eval_loss` was lowest at step 40 (1), then rose to 1.55. Meanwhile the training loss did not "
            "rise.",
        ),
        Hit(
            Log({"loss": FALLING}, {"eval_loss": TURN, "test_loss": np.square(TURN)}),
            "warning",
            40,
            "*test_loss*This holds for each of two evaluation sets.",
        ),
        Hit(
            Log({"loss": FALLING}, {"eval_loss": TURN, "test_loss": sorted(TURN, reverse=True)}),
            "warning",
            40,
            "*did not rise. This holds for one of two evaluation sets.",
        ),
        Hit(
            Log(stalled(), {"eval_reward": np.linspace(0.6, 0.5, 10)}),
            "warning",
            10,
            "`eval_reward` fell from 0.600 to 0.500. Meanwhile the training reward held up.",
        ),
        Hit(
            Log(grpo(), {"eval_reward": [0.3, 0.4, 0.5, 0.6, 0.58, 0.53, 0.48, 0.43, 0.39, 0.35]}),
            "warning",
            40,
            "`eval_reward` was highest at step 40 (0.600), then fell to 0.3*",
        ),
    ],
    "preference-displacement": [
        Hit(
            dpo(line(0, 2, 0.01), level(0.8), rewards__chosen=path((40, 0), (60, -1))),
            "note",
            40,
            "The margin grew, but the reward of the chosen answers fell too, from 0 to -1.",
        ),
        Hit(
            dpo(line(0, 2, 0.01), level(0.8), rewards__chosen=path((40, -1), (60, -5))),
            "warning",
            40,
            "The margin grew, but the reward of the chosen answers fell too, from -1 to -5.",
        ),
    ],
    "preference-stuck": [
        Hit(dpo(level(0), level(0)), "error", 1, "The reward margin was exactly 0 throughout."),
        Hit(
            dpo(level(0.005), level(0.5)),
            "warning",
            1,
            "The reward margin ended at 0.00500, and only 50% of late pairs were ranked rightly.",
        ),
    ],
    "reference-mismatch": [
        Hit(grpo(kl=level(3)), "warning", 1, "KL was already 3 at step 1, where it should be near 0."),
        Hit(
            dpo(line(4, 6), level(0.9), loss=line(0.1, 0.05), rewards__chosen=line(2, 3)),
            "warning",
            1,
            "The loss was 0.100 at step 1, where DPO starts at 0.693. *",
        ),
    ],
    "reward-hacking": [
        Hit(
            parts(judge=RISING) | {"rewards__right": path((40, 0.4), (60, 0))},
            "error",
            40,
            "The trained reward rose from 0.2* to 0.7*, but `right`, which has weight 0 (inferred), fell "
            "from 0.400 to 0: the gain is probably not real.",
        ),
        Hit(
            grpo(eval_reward=path((40, 0.6), (60, 0.3))),
            "error",
            40,
            "The trained reward rose *, but `eval_reward` fell from 0.600 to 0.300*",
        ),
    ],
    "reward-tradeoff": [
        Hit(
            parts(style=line(0, 2, 0.01), length=line(0.5, 0.2), right=path((40, 0.6), (60, 0.3))),
            "warning",
            40,
            "While the total reward rose, `right` fell from 0.600 to 0.300. So did `rewards/length`.",
        ),
        Hit(
            parts(right=line(0, 2, 0.01), length=path((40, 0.6), (60, 0.3))),
            "note",
            40,
            "While the total reward rose, `length` fell from 0.600 to 0.300.",
        ),
        Hit(
            grpo(eval_reward=path((40, 0.6), (60, 0.3))),
            "warning",
            40,
            "While the total reward rose, `eval_reward` fell from 0.600 to 0.300.",
        ),
    ],
    "sampler-mismatch": [
        Hit(
            grpo(**{GAP: but(level(0.01), 51, 100, 0.1)}),
            "warning",
            51,
            "The sampler's log-probabilities were 0.100 off the trainer's from step 51 on. About 0.01"
            " is ordinary.",
        ),
        Hit(
            grpo(**{RATIO: but(level(1), 51, 100, 0.5)}),
            "warning",
            51,
            "The importance ratio averaged 0.500 from step 51 on, so much of the update was dropped.",
        ),
    ],
    "saturation": [
        Hit(
            grpo(reward=PLATEAU, reward_std=but(level(0.3), 41, 100, 0.01), frac_reward_zero_std=level(0.7)),
            "warning",
            41,
            "From about step 41 the spread of rewards was small, ending near 0.010, so later steps "
            "had little to learn from. The spread had been as wide as 0.300. In that time, 70% of "
            "groups were tied.",
        ),
        Hit(
            {"reward": PLATEAU, "frac_reward_zero_std": but(level(0.2), 71, 100, 0.92)},
            "note",
            71,
            "From about step 71 nearly all groups were tied, so later steps had little to learn from."
            " In that time, 92% of groups were tied.",
        ),
        Hit(
            dpo(line(0, 2), but(level(0.8), 31, 100, 1)),
            "warning",
            31,
            "The model ranked nearly every pair rightly from step 31 on.",
        ),
        Hit(
            dpo(line(0, 2), but(level(0.8), 71, 100, 1)),
            "note",
            71,
            "The model ranked nearly every pair rightly from step 71 on.",
        ),
    ],
    "truncation": [
        Hit(
            grpo(**{CUT: level(1), "completions__max_length": level(512)}),
            "warning",
            1,
            "Every completion was cut off at 512 tokens.",
        ),
        Hit(
            grpo(**{CUT: but(level(0.1), 1, 30, 0.8)}),
            "note",
            1,
            "80% of completions were cut off at the length limit from step 1 to 30.",
        ),
        Hit(
            stalled(**{CUT: but(level(0.1), 1, 30, 0.8)}),
            "warning",
            1,
            "80% of completions were cut off at the length limit from step 1 to 30.",
        ),
        Hit(
            grpo(**{LENGTH: path((1, 100), (51, 256))}),
            "warning",
            51,
            "The mean length was exactly 256 tokens from step 51 on, so completions were probably cut"
            " off (inferred).",
        ),
        Hit(
            grpo(**{CUT: path((40, 0), (100, 0.35))}),
            "warning",
            40,
            "Completions grew into the length limit: the share cut off rose from 0% to 3?%.",
        ),
    ],
    "zero-weight-reward": [
        Hit(
            parts(a=RISING) | {"rewards__b": STEPS**0.5},
            "note",
            1,
            "One logged reward function has weight 0 (inferred). The reward is an exact weighted sum "
            "without `b`.",
        ),
        Hit(
            parts(a=RISING) | {"rewards__b": STEPS**0.5, "rewards__c": np.sin(STEPS)},
            "note",
            1,
            "Two logged reward functions have weight 0 (inferred). The reward is an exact weighted "
            "sum without `b` and `c`.",
        ),
    ],
}
# By rule: logs that come close to its fault.
NEAR_MISSES = {
    "memorising": [
        {"loss": FALLING, "epoch": EPOCHS},
        {"loss": STAIRS, "epoch": STEPS / 40},
        {"loss": STAIRS, "epoch": EPOCHS, "learning_rate": 0.1 ** np.ceil(EPOCHS)},
        # Data sorted from easy to hard; and a mean since the epoch's start.
        {"loss": np.tile(np.linspace(1, 2, 25), 4) + line(0, 0, 0.01), "epoch": EPOCHS},
        {
            "loss": (line(3, 1, 0.1).reshape(4, 25).cumsum(axis=1) / STEPS[:25]).ravel(),
            "epoch": EPOCHS,
        },
    ],
    "frozen-evaluation": [
        Log({"loss": FALLING}, {"eval_loss": [1.9, 1.8, 1.7] + [1.62] * 7}),
        Log({"loss": FALLING}, {"eval_loss": [1.9, 1.7, 1.6236] + [1.6234] * 7}),
        Log({"loss": FALLING}, {"eval_loss": [1.9, 1.8, 1.7] + [1.6171875] * 7}),
        Log({"loss": FLAT}, {"eval_loss": [1.6234] * 10}),
        Log({"loss": FALLING}, {"eval_loss": TURN, "eval_accuracy": [571 / 1319] * 10}),
        Log(grpo(), {"eval_reward": [7 / 30] * 10}),
        {"loss": FALLING, "eval_loss": np.repeat([1.9123, 1.8123, 1.7123, 1.6123], 25)},
    ],
    "memory-growth": [
        grpo(**{MEMORY: path((1, 20), (30, 70))}),
        grpo(**{MEMORY: but(level(40), 50, 100, 70)}),
        grpo(**{MEMORY: line(40, 44)}),
        grpo(**{MEMORY: line(40, 70), LENGTH: line(200, 600)}),
    ],
    "slowdown": [
        grpo(step_time=TIMES, **{LENGTH: line(100, 400)}),
        {"loss": FALLING, "step_time": but(line(10, 10, 0.5), 60, 100, 40)},
        {"loss": FALLING, "step_time": line(10, 14, 0.2)},
        {"loss": FALLING, "step_time": TIMES, "num_tokens": line(1000, 4000).cumsum()},
    ],
    "collapse": [
        grpo(reward=path((1, 0.2), (50, 0.8), (60, 0.8), (62, 0.65), noise=0.01)),
        grpo(reward=but(RISING, 70, 71, 0.1)),
        grpo(reward=SLIGHT_DIP, kl=but(KL, 50, 50, 5)),
        grpo(reward=SLIGHT_DIP, kl=but(KL, 80, 85, 5)),
        grpo(reward=SLIDE, entropy=line(1, 0.8), **{LENGTH: line(300, 250)}),
        grpo(reward=line(0.6, 0.5, 0.03), **{LENGTH: line(300, 30)}),
    ],
    "constant-reward": [
        parts(right=RISING, format=path((1, 0), (3, 1))),
        parts(right=RISING, format=level(0.5)) | {"rewards__format__std": level(0.5)},
    ],
    "format-only": [parts(format=RISING, right=line(0.2, 0.5) + 0.01 * np.sin(STEPS))],
    "reference-mismatch": [
        grpo(kl=line(0, 3)),
        grpo(kl=but(KL, 1, 1, 3)),
        dpo(line(0, 2), level(0.8), loss=line(0.693, 0.3), rewards__chosen=line(0, 1)),
    ],
    "reward-hacking": [
        grpo(eval_reward=line(0.6, 0.57, 0.001)),
        stalled(eval_reward=line(0.6, 0.3, 0.001)),
        grpo(eval_reward=line(0.6, 0.3, 0.001), eval_accuracy=line(0.3, 0.6, 0.001)),
    ],
    "dead-reward": [
        parts(a=RISING, b=but(level(0), 50, 50, 0.1)),
        parts(a=RISING, b=but(level(0), 50, 50, -0.1)),
        parts(a=RISING, b=level(0)) | {"rewards__b__std": level(0.5)},
    ],
    "entropy-collapse": [grpo(entropy=line(1, 0.15)), grpo(entropy=line(1, -0.5))],
    "entropy-explosion": [grpo(entropy=line(1, 2.3)), grpo(entropy=line(0.05, 0.45))],
    "frozen-weights": [
        {"loss": np.tile(ONE_EPOCH, 4) - 1e-4 * STEPS, "epoch": EPOCHS, "grad_norm": GRADIENT},
        stalled(grad_norm=but(GRADIENT, 50, 63, 0)),
        stalled(grad_norm=but(GRADIENT, 50, 100, 0), frac_reward_zero_std=but(level(0.2), 50, 100, 1)),
        {"loss": but(FALLING, 50, 100, 0), "grad_norm": but(GRADIENT, 50, 100, 0)},
        grpo(grad_norm=GRADIENT, learning_rate=level(0)),
        stalled(grad_norm=GRADIENT, learning_rate=but(level(1e-6), 1, 1, 0)),
    ],
    "grad-spike": [
        grpo(grad_norm=but(GRADIENT, 50, 50, 8)),
        grpo(grad_norm=but(GRADIENT, 1, 1, 100)),
        grpo(grad_norm=but(but(GRADIENT, 30, 100, 0.01), 70, 70, 2)),
    ],
    "incomplete": [Log(grpo(), planned=101)],
    "kl-runaway": [
        grpo(kl=but(KL, 50, 100, 0.9)),
        grpo(kl=but(KL, 40, 80, 3)),
        grpo(objective__kl=line(1, 40)),
    ],
    "kl-spike": [
        grpo(kl=but(KL, 50, 50, 0.17)),
        grpo(kl=but(KL / 100, 50, 50, 0.05)),
        grpo(objective__kl=but(KL, 50, 50, 5)),
    ],
    "length-drift": [grpo(**{LENGTH: line(100, 180, 2)}), grpo(**{LENGTH: but(level(100), 97, 97, 3000)})],
    "loss-spike": [
        {"loss": but(FALLING, 50, 50, 1.8)},
        {"loss": but(path((1, 2), (30, 0.02)), 70, 70, 0.2)},
        {"loss": line(2, 2.4, 0.01)},
        {"loss": path((1, 2), (30, 0.02), (100, 0.06), noise=0.001)},
        {"loss": FALLING, "learning_rate": RESTARTING},
    ],
    "masked-labels": [
        {"loss": but(level(0), 1, 1, 0.5)},
        {"loss": level(0), "mean_token_accuracy": but(level(1), 1, 1, 0)},
    ],
    "negative-kl": [grpo(kl=level(-0.04)), grpo(kl=but(KL, 50, 59, -1)), grpo(objective__kl=level(-0.5))],
    "no-progress": [
        grpo(reward=line(0.5, 0.58, 0.01)),
        stalled(eval_reward=RISING),
        Log({"loss": FALLING}, {"eval_loss": [1.5] * 5}),
    ],
    "no-signal": [
        stalled(frac_reward_zero_std=level(0.8)),
        stalled(frac_reward_zero_std=but(level(0.2), 50, 67, 1)),
        grpo(reward=PLATEAU, frac_reward_zero_std=but(level(0.2), 40, 100, 1)),
    ],
    "non-finite": [
        parts(a=RISING) | {"rewards__b": level(NAN)},
        {"loss": but(FALLING, 99, 100, 0)},
        {"loss": but(np.geomspace(2, 0.002, 100), 70, 100, 0)},
        {"loss": but(FALLING, 70, 100, 0), "grad_norm": GRADIENT},
    ],
    "overfitting": [
        Log({"loss": FALLING}, {"eval_loss": [2, 1.5, 1.2, 1, 1.01, 1.02, 1.03, 1.04, 1.05, 1.06]}),
        Log({"loss": FALLING}, {"eval_loss": [2, 1.8, 1.6, 1.4, 1.2, 1.1, 1.05, 1.02, 1, 1.5]}),
        Log({"loss": FALLING}, {"eval_loss": [2, 1.3, 1.6, 1, 1.5, 1.1, 1.5, 1.1, 1.4, 1.2]}),
        Log({"loss": path((1, 2), (40, 1), (100, 1.3))}, {"eval_loss": TURN}),
        Log(grpo(reward=line(0.6, 0.5, 0.01)), {"eval_reward": np.linspace(0.6, 0.5, 10)}),
        Log(grpo(), {"eval_reward": np.array([3, 4, 3, 6, 5, 6, 4, 5, 3, 3]) / 30}),
    ],
    "preference-displacement": [
        dpo(line(0, 2, 0.01), level(0.8), rewards__chosen=line(0, -0.4, 0.01)),
        dpo(line(1, 1, 0.01), level(0.8), rewards__chosen=line(0, -2, 0.01)),
        dpo(line(0, 2, 0.01), level(0.8), rewards__chosen=but(level(0), 97, 97, -40)),
    ],
    "preference-stuck": [dpo(line(0, 0.02), level(0.5)), dpo(level(0.005), line(0.4, 0.65))],
    "reward-tradeoff": [
        grpo(reward=line(0, 1, 0.01) - FALLING, rewards__a=line(0, 1, 0.01), rewards__penalty=FALLING),
        parts(style=line(0, 1, 0.01), right=line(0.5, 0.48, 0.001)),
        parts(style=line(0, 0.3, 0.01), right=line(0.8, 0.2, 0.001)),
        parts(style=line(0, 1, 0.01)) | {"rewards__right": path((1, 0.8), (50, 0.7), (100, 0.2))},
    ],
    "sampler-mismatch": [
        grpo(**{GAP: level(0.04), RATIO: level(0.8)}),
        grpo(**{GAP: but(level(0.01), 50, 57, 1)}),
    ],
    "saturation": [
        grpo(reward=PLATEAU, reward_std=but(level(0.3), 40, 100, 0.06)),
        grpo(reward=PLATEAU, reward_std=but(level(0.3), 40, 80, 0.01)),
        stalled(reward_std=but(level(0.3), 40, 100, 0.01)),
        {"reward": RISING, "frac_reward_zero_std": level(0.92)},
        grpo(
            reward=path((1, 0), (10, 1), (70, 1), (72, 0.7), noise=0.01),
            reward_std=but(level(0.3), 72, 100, 0.01),
        ),
        dpo(line(0, 2), path((1, 0.5), (30, 0.98))),
        dpo(line(0, 2), but(level(0.9), 30, 70, 1)),
    ],
    "truncation": [grpo(**{CUT: level(0.45)}), grpo(**{CUT: but(level(0.1), 50, 60, 1)})],
    "zero-weight-reward": [
        parts(a=RISING) | {"reward": RISING + 0.01 * STEPS**0.5, "rewards__b": STEPS**0.5}
    ],
}


def diagnosed(log, folder):
    return only_run((log if isinstance(log, Log) else Log(log)).written(folder))


def cases(table):
    return [
        pytest.param(rule, case, id=f"{rule}-{at}") for rule in table for at, case in enumerate(table[rule])
    ]


@pytest.mark.parametrize(("rule", "hit"), cases(HITS))
def test_a_fault_is_told_with_its_place_and_numbers(tmp_path, rule, hit):
    (finding,) = (f for f in diagnosed(hit.log, tmp_path)["findings"] if f["id"] == rule)
    assert (finding["severity"], finding["steps"][0][0]) == (hit.severity, hit.onset)
    assert fnmatchcase(finding["message"], hit.message), finding["message"]


@pytest.mark.parametrize(("rule", "log"), cases(NEAR_MISSES))
def test_a_near_miss_is_checked_and_passes(tmp_path, rule, log):
    assert rule in diagnosed(log, tmp_path)["passed"]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({}, "curve is the same as that of `b`. They log the same peak learning rate, 1e-5."),
        (
            {"reward": RISING + 0.0001},
            "all but the same as that of `b`. The curves differ by 0.00010 on average.",
        ),
        ({"reward": RISING + 0.001}, None),
        ({"learning_rate": level(2e-5)}, None),
        ({"reward": RISING[:99]}, None),
    ],
)
def test_duplicate_run_and_its_near_misses(tmp_path, other, message):
    columns = grpo(learning_rate=level(1e-5))
    Log(columns).written(tmp_path / "a")
    Log(columns | other).written(tmp_path / "b")
    run = check(tmp_path)["runs"][0]
    if message is None:
        assert "duplicate-run" in run["passed"]
    else:
        assert run["findings"][0]["severity"] == "warning" and message in run["findings"][0]["message"]


FEW = [0.1, 0.2]


@pytest.mark.parametrize(
    ("rule", "log", "reason"),
    [
        ("collapse", {"reward": RISING[:19]}, "it needs 20 values of `reward`"),
        ("dead-reward", {"reward": FEW, "rewards__a": [0, 0]}, "it needs five values of `reward`"),
        ("dead-reward", grpo(), "`rewards/…` is not logged"),
        ("frozen-weights", {"reward": RISING, "grad_norm": level(0)}, "anything to learn from"),
        ("frozen-weights", grpo(reward_std=level(0), grad_norm=level(0)), "too few batches"),
        ("incomplete", Log(grpo(), planned=0), "planned number of steps"),
        ("kl-runaway", grpo(kl=level(0)), "`kl` is always 0"),
        ("no-progress", {"reward": FEW}, "too short or too noisy"),
        ("no-progress", {"reward": level(NAN)}, "no headline metric"),
        ("no-signal", {"reward": RISING}, "`frac_reward_zero_std` is not logged"),
        ("no-signal", {"reward": FEW, "reward_std": [0, 0]}, "it needs three logged batches"),
        ("non-finite", {"learning_rate": level(1)}, "no loss, reward or gradient norm"),
        ("overfitting", Log({"loss": FALLING}, {"eval_loss": [1, 2, 3]}), "it needs four values"),
        ("preference-stuck", {"rewards__margins": RISING, "rewards__chosen": RISING}, "`rewards/accuracies`"),
        ("reward-tradeoff", parts(a=RISING), "it needs several reward functions"),
        ("reward-tradeoff", parts(a=FEW[0] + RISING[:19], b=RISING[:19]), "it needs 20 values"),
        ("reward-hacking", grpo(), "it needs an evaluation score"),
        ("reward-hacking", Log(grpo(), {"eval_reward": [0.5, 0.4]}), "too short or too noisy"),
        ("format-only", parts(a=RISING, b=FLAT), "named for format or length"),
        ("sampler-mismatch", grpo(), "is not logged"),
        ("truncation", grpo(), "`completions/clipped_ratio` is not logged"),
        ("truncation", grpo(**{LENGTH: level(200.5)}), "`completions/clipped_ratio` is not logged"),
        ("truncation", grpo(**{LENGTH: line(100, 200)}), "`completions/clipped_ratio` is not logged"),
        ("zero-weight-reward", grpo(rewards__a=STEPS**0.5), "cannot be recovered"),
    ],
)
def test_a_log_that_cannot_tell_is_not_checked_and_never_passed(tmp_path, rule, log, reason):
    assert reason in diagnosed(log, tmp_path)["not_checked"][rule]


def test_a_rule_keeps_to_its_kinds_of_run(tmp_path):
    run = diagnosed(grpo(loss=level(0)), tmp_path)
    assert "masked-labels" not in [*run["passed"], *run["not_checked"], *(f["id"] for f in run["findings"])]


@pytest.mark.parametrize("reward", [level(0.5), RISING[:9], level(NAN)], ids=["constant", "short", "NaN"])
def test_curves_that_hold_too_little_are_no_copies(tmp_path, reward):
    for name in "ab":
        Log({"reward": reward}).written(tmp_path / name)
    assert "same as that of" not in check(tmp_path)["runs"][0]["paragraph"]


def test_every_rule_has_a_hit_and_a_near_miss():
    """Those that need several runs, text or scores have tests of their own."""
    tested_elsewhere = {"duplicate-run", "repetition", "degenerate-text", "benchmark-gap", "reward-changed"}
    tested_elsewhere |= {"tool-errors", "calls-unanswered", "tool-use-vanished", "tools-unused"}
    assert set(HITS) == set(NEAR_MISSES) == set(RULES) - tested_elsewhere
