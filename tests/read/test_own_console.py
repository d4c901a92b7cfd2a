"""Console lines that a loop of somebody's own printed."""

import pytest
from support import check, only_run, runcard, write

import runcard as api

LOSSES = {1: 2.25, 2: 1.75, 3: 1.25, 4: 0.75}


def log(tmp_path, line, end="\n"):
    text = "\n".join(line.format(step=step, loss=loss) for step, loss in LOSSES.items())
    return write(tmp_path / "a.log", "steps = 4\nlr = 0.1\n" + text + end)


def history(tmp_path):
    (run,) = api.load(tmp_path)
    return {key: column.dropna().to_dict() for key, column in run.history.items()}


def throughout(value):
    return dict.fromkeys(LOSSES, value)


@pytest.mark.parametrize(
    ("line", "step_name", "planned"),
    [
        ("step {step}: loss {loss}", "Step", None),
        ("[mine]  {step}/50 | loss={loss}", "Step", 50),
        ("2026-01-02 03:04:05,678 - my-train - INFO - Step [{step}/9], loss: {loss}", "Step", 9),
        ("INFO:root:global_step={step} mode=text loss=tensor({loss})", "Step", None),
        (" 10%|#  | 1/10 [00:01<00:02, loss=9.5]\riter {step} loss {loss}\r", "Step", None),
        ("loss at step {step}: {loss}", "Step", None),
        ("Epoch {step}/10\n8/8 [======] - 1s 2ms/step - loss: {loss}", "Epoch", 10),
        ("Epoch {step}, loss: {loss}\nNew best at epoch {step}: loss: 0.01", "Epoch", None),
        ("[epoch 0.{step}5] loss={loss}", "Row", None),
    ],
)
def test_lines_of_many_shapes_give_the_same_curve(tmp_path, line, step_name, planned):
    run = only_run(log(tmp_path, line).parent)
    assert (run["step_name"], run["planned_steps"], list(run["metrics"])) == (step_name, planned, ["loss"])
    assert history(tmp_path)["loss"] == LOSSES


@pytest.mark.parametrize(
    "evaluation",
    [
        " | val: loss=9.5 acc=62.5%",
        "\n[eval] step {step} loss=9.5 acc=62.5%",
        "\nValidation:\n  loss: 9.5\n  acc: 62.5 %",
        "\neval batch 1/7 loss=3.5\neval | loss=9.5, acc=0.625",
    ],
)
def test_evaluation_is_told_from_training(tmp_path, evaluation):
    log(tmp_path, "step {step}/4 loss={loss}" + evaluation)
    assert history(tmp_path) == {"loss": LOSSES, "eval_loss": throughout(9.5), "eval_acc": throughout(0.625)}


def test_a_total_of_epochs_is_not_shown_as_max_steps(tmp_path):
    assert only_run(log(tmp_path, "epoch {step}/9 loss={loss}"))["settings"] == {}
    assert only_run(log(tmp_path, "step {step}/9 loss={loss}"))["settings"] == {"max_steps": 9}


def test_a_second_line_of_a_step_adds_its_values_but_a_printed_sample_does_not(tmp_path):
    log(tmp_path, "step={step} ppl={loss}\nstep={step} probe=7.5\n  so x = 3")
    assert history(tmp_path) == {"ppl": LOSSES, "probe": throughout(7.5)}


@pytest.mark.parametrize(("counter", "step_name"), [("step", "Step"), ("epoch", "Epoch")])
def test_lines_with_no_known_metric_are_read_only_if_the_file_is_named(tmp_path, counter, step_name):
    path = log(tmp_path, counter + "={step} cost={loss}")
    assert "name the file" in runcard("check", tmp_path).err
    assert (only_run(path)["step_name"], history(path)) == (step_name, {"cost": LOSSES})


def test_a_step_within_the_epoch_is_counted_through(tmp_path):
    log(tmp_path, "Epoch [{step}/5] Step [10/25] loss: {loss}\nEpoch [{step}/5] Step [20/25] loss: {loss}")
    assert list(history(tmp_path)["loss"]) == [10, 20, 35, 45, 60, 70, 85, 95]
    assert only_run(tmp_path)["planned_steps"] == 125


def test_runs_that_print_at_once_are_told_apart_by_their_labels(tmp_path):
    log(tmp_path, "[a] step {step} loss={loss}\n[b] step {step} loss=1{loss}")
    assert sorted(run["metrics"]["loss"]["last"] for run in check(tmp_path)["runs"]) == [0.75, 10.75]


@pytest.mark.parametrize(
    ("second", "runs"),
    [
        ("step {}/30 reward=0.{}5", [("supervised", 100, 100), ("grpo", 30, 30)]),
        ("step {}/30 policy_entropy=0.{}5", [("supervised", 100, 100), ("other", 30, 30)]),
        ("step {}/100 grad_norm=0.{}5", [("supervised", 100, 100)]),
    ],
    ids=["another kind", "another total", "another metric"],
)
def test_a_stage_that_shares_no_name_with_the_first_is_a_run_of_its_own(tmp_path, second, runs):
    lines = [f"step {step}/100 loss={9 / step:.3f}" for step in range(10, 101, 10)]
    lines += [second.format(step, step) for step in range(1, 31)]
    found = check(write(tmp_path / "a.log", "\n".join(lines) + "\n"))["runs"]
    assert [(run["kind"], run["last_step"], run["planned_steps"]) for run in found] == runs


def test_a_cut_off_number_is_left_out_but_a_whole_one_is_not(tmp_path):
    path = log(tmp_path, "step {step} loss={loss}", end="")
    assert history(tmp_path)["loss"] == LOSSES
    write(path, path.read_text()[:-1])
    assert list(history(tmp_path)["loss"]) == [1, 2, 3]


@pytest.mark.parametrize(
    "line",
    [
        "[{step}/200] acc={loss} reward=1.0",
        "step={step} action=left reward={loss} done=false",
        "Epoch {step}: 10%|#  | {step}/10 [00:01<00:02, loss={loss}]",
        "epoch={step} lr=0.0{step} loss=mse norm_eps=0.01",
        "batch={step} accuracy={loss}",
        "iteration {step}: error = {loss}, accepted 0.5",
        "Step {step}: Work it out.\nLoss = {step}00",
    ],
)
def test_other_text_is_no_run(tmp_path, line):
    log(tmp_path, line)
    write(tmp_path / "real.csv", "step,loss\n1,2\n")
    summary = check(tmp_path)
    assert ([run["name"] for run in summary["runs"]], summary["skipped"]) == (["real"], [])


SAMPLES = "".join(
    f"\nAnswer {at}: reward={at % 2}.5\n  First, Step {at // 3 + 1}: add them" for at in range(8)
)


def test_a_log_of_generated_text_is_no_training(tmp_path):
    log(tmp_path, "step {step} loss={loss}")
    write(tmp_path / "texts.log", "\n".join(f"== Step {step} =={SAMPLES}" for step in range(1, 30)))
    assert history(tmp_path) == {"loss": LOSSES}


def test_a_training_that_prints_its_samples_is_still_read(tmp_path):
    log(tmp_path, "step {step} loss={loss}" + "\n  sample: reward=0.5" * 8)
    assert history(tmp_path)["loss"] == LOSSES


@pytest.mark.parametrize("rewards", ["[0.0, 0.5, 1.0, {loss}]", "['0.00', '0.50', '1.00', '{loss}']"])
def test_the_rewards_of_a_group_count_as_their_mean_and_a_skipped_group_as_nothing(tmp_path, rewards):
    skipped = "\n  [attempt {step}] skipped (rewards=[1.0, 1.0, 1.0, 1.0])"
    log(tmp_path, "[step {step}/4] rewards=" + rewards + " loss={loss} shape=[8, 512]" + skipped)
    means = {step: (1.5 + loss) / 4 for step, loss in LOSSES.items()}
    assert history(tmp_path) == {"rewards": means, "loss": LOSSES}
