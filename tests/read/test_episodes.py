"""Episodes as each trainer saves them, and each way to write a call."""

import json

import pytest
from agent_runs import PROMPT, answered, call, write_lines
from support import FIXTURES, check, learning, only_run, write_run

import runcard as api

ASKED = {"role": "user", "content": "Task"}
CALLED = {
    "role": "assistant",
    "content": "Let me see.",
    "tool_calls": [{"id": "a", "type": "function", "function": {"name": "python", "arguments": '{"n": 1}'}}],
}
FAILED = {"role": "tool", "tool_call_id": "a", "content": "Error: RESULT"}
DONE = {"role": "assistant", "content": "Done."}
FLAT = answered("Error: RESULT")


def episodes(tmp_path, *completions, prompt="Task"):
    rows = [{"step": 1, "prompt": prompt, "completion": text, "reward": 1} for text in completions]
    write_lines(tmp_path / "completions.jsonl", rows)
    (run,) = api.load(tmp_path)
    return run.completions.at(1)


def states(episode):
    return [(made.tool, made.is_parsed, made.outcome) for made in episode.calls]


def as_verl(folder, step):
    row = {"input": PROMPT % 1, "output": FLAT, "gts": "7", "score": 1, "step": step}
    write_lines(folder / f"rollouts/{step}.jsonl", [row] * 2)


def as_verl_by_output(folder, step):
    first, between = call(n=1), "\nuser\n<tool_response>\nError: RESULT\n</tool_response>\nassistant\n"
    outputs = [("Task\n", first), (f"Task\n{first}{between}", "Done.")]
    rows = [
        {"input": asked, "output": said, "gts": "7", "score": 1, "step": step, "uid": f"p_{episode}_{at}"}
        for episode in range(2)
        for at, (asked, said) in enumerate(outputs)
    ]
    write_lines(folder / f"rollouts/{step}.jsonl", rows)


def as_skyrl(folder, step):
    row = {"input_prompt": "Task", "output_response": FLAT, "score": [0, 0, 1], "stop_reason": "stop"}
    write_lines(folder / f"dumped_evals/global_step_{step}_evals/shop.jsonl", [row] * 2)


def as_art(folder, step):
    chosen = [{"message": message, "finish_reason": "stop"} for message in (CALLED, DONE)]
    trajectory = {"reward": 1, "metrics": {}, "messages_and_choices": [ASKED, chosen[0], FAILED, chosen[1]]}
    write_lines(folder / f"trajectories/train/{step:04}.jsonl", [{"trajectories": [trajectory] * 2}])


def as_prime_rl(folder, step):
    messages = [(None, ASKED), (0, CALLED), (1, FAILED), (2, DONE)]
    nodes = [
        {"parent": parent, "message": said, "sampled": said in (CALLED, DONE)} for parent, said in messages
    ]
    row = {"traces": [{"nodes": nodes, "rewards": {"right": 1}, "stop_condition": "agent_completed"}]}
    write_lines(folder / f"rollouts/step_{step}/train/all/traces.jsonl", [row] * 2)
    write_lines(folder / f"rollouts/step_{step}/train/effective/traces.jsonl", [row])


def as_tinker(folder, step):
    first = {"assistant_content": "Hm.", "tool_call_0": 'python({"n": 1})', "tool_result_0": "Error: RESULT"}
    steps = [{"metrics": {}, "logs": first}, {"metrics": {}, "logs": {"assistant_content": "Done."}}]
    row = {"iteration": step, "group_idx": 0, "total_reward": 1, "steps": steps}
    write_lines(folder / f"iteration_{step:06}/train_rollout_summaries.jsonl", [row] * 2)


def as_swift(folder, step, **more):
    earlier = f"{call(n=1)}<|im_end|>\n<|im_start|>user\n<tool_response>\nError: RESULT\n</tool_response>"
    answer = "<|im_end|>\n<|im_start|>assistant\n"
    prompt = f"<|im_start|>user\nTask{answer}{earlier}{answer}"
    row = {"step": [step] * 2, "prompt": [prompt] * 2, "completion": ["Done."] * 2, "Right": [1, 1], **more}
    folder.mkdir(exist_ok=True)
    with (folder / "completions.jsonl").open("a") as file:
        print(json.dumps(row | {"advantages": [0, 0]}), file=file)


def as_swift_with_count(folder, step):
    as_swift(folder, step, num_turns=[2, 2])


@pytest.mark.parametrize("has_log", [True, False])
@pytest.mark.parametrize(
    "save",
    [as_verl, as_verl_by_output, as_skyrl, as_art, as_prime_rl, as_tinker, as_swift, as_swift_with_count],
)
def test_each_trainers_episodes_are_one_runs_and_no_scores(tmp_path, save, has_log):
    for step in (1, 2, 3):
        save(tmp_path / "run", step)
    if has_log:
        write_run(tmp_path / "run", learning())
    summary = check(tmp_path)
    (run,) = summary["runs"]
    assert (run["name"], run["tools"]["episodes"], summary["benchmarks"]) == ("run", 6, [])
    assert run["tools"]["by_tool"] == {"python": {"calls": 6, "parsed": 6, "answered": 6, "errors": 6}}
    saved = api.load(tmp_path)[0].completions
    assert saved.steps == [1, 2, 3]
    assert all(episode.text.endswith("Done.") and "RESULT" not in episode.text for episode in saved)


def test_an_evaluation_by_verifiers_is_a_run_with_its_endings(tmp_path):
    old = [
        CALLED | {"tool_calls": list(map(json.dumps, CALLED["tool_calls"]))},
        {"role": "tool", "content": "7"},
    ]
    rows = [
        {"prompt": [ASKED], "completion": [*old, DONE], "reward": 1, "stop_condition": "no_tools_called"},
        {"prompt": [ASKED], "completion": [*old, CALLED], "reward": 0, "stop_condition": "max_turns_reached"},
    ]
    write_lines(tmp_path / "outputs/evals/shop--model/1a2b/results.jsonl", rows)
    summary = check(tmp_path)
    assert summary["benchmarks"] == []
    assert summary["runs"][0]["tools"]["endings"] == {"answer": 1, "turn-limit": 1}


def test_the_counts_are_those_that_the_real_trainer_logged():
    logged = json.loads((FIXTURES / "agent/trainer_state.json").read_text())["log_history"][:-1]
    calls = [16 * row["tools/call_frequency"] for row in logged]
    failures = sum(count * row["tools/failure_frequency"] for count, row in zip(calls, logged))
    run = only_run(FIXTURES / "agent")
    weigh = run["tools"]["by_tool"]["weigh"]
    assert (weigh["answered"], weigh["errors"]) == (round(sum(calls)), round(failures))
    assert weigh["calls"] > weigh["parsed"] == weigh["answered"]
    assert run["findings"][0]["message"].startswith("`weigh` has failed 100% of its calls since step 13")


@pytest.mark.parametrize(
    ("text", "tool", "speaker"),
    [
        (answered("RESULT"), "python", "tool"),
        (
            answered("RESULT").replace(">\nuser", ">user").replace(">\nassistant", ">assistant"),
            "python",
            "tool",
        ),
        (
            f"{call()}<|im_end|>\n<|im_start|>tool\nRESULT<|im_end|>\n<|im_start|>assistant\nDone.",
            "python",
            "tool",
        ),
        (answered("RESULT").replace('{"name": "python",', "<function=python>"), "python", "tool"),
        (f"{call()}<tool_response>RESULT</tool_response>Done.", "python", "unknown"),
        ("<search>x</search><information>RESULT</information>Done.", "search", "unknown"),
        ("Action: wiki\nAction Input: x\nObservation: RESULT\nFinal Answer: Done.", "wiki", "unknown"),
        ("<code>1</code><interpreter>RESULT</interpreter>Done.", "code", "unknown"),
        ("```python\n1\n```\n```output\nRESULT\n```\nDone.", "code", "unknown"),
        ([DONE | {"content": call()}, {"role": "user", "content": "RESULT"}, DONE], "python", "unknown"),
    ],
)
def test_each_style_has_its_call_and_its_result_apart(tmp_path, text, tool, speaker):
    (episode,) = episodes(tmp_path, text, prompt="Your code is run in a sandbox.")
    assert states(episode) == [(tool, True, "answered")]
    assert [(turn.speaker, turn.text) for turn in episode.turns if turn.is_result] == [(speaker, "RESULT")]
    assert "RESULT" not in episode.text and episode.text.endswith("Done.")


@pytest.mark.parametrize(
    "text",
    [
        "4\nuser\nAnd now?\nassistant\n5",
        "```python\nprint(4)\n```\n```output\n4\n```\nSo 4.",
        "Use <code>print</code>.",
        '{"name": "Ada", "age": 36}',
    ],
)
def test_a_plain_answer_is_no_episode(tmp_path, text):
    (completion,) = episodes(tmp_path, text, prompt=f"For example: {answered('7')}")
    assert completion.text == text
    assert only_run(tmp_path)["tools"] is None


def test_a_call_is_written_then_parsed_then_answered(tmp_path):
    broken = '<tool_call>\n{"name": "python", "arguments": {}}}\n</tool_call>'
    reply = "\nuser\nThanks, I will wait.\nassistant\nDone."
    found = episodes(
        tmp_path,
        broken,
        call(),
        call() + reply,
        answered("7").replace(call(n=1), broken),
        f"{broken}\n{answered('7', 'lookup')}",
        f"<think>Perhaps {json.dumps({'name': 'python', 'arguments': {}})}</think>No.",
    )
    assert list(map(states, found)) == [
        [("python", False, "last")],
        [("python", True, "last")],
        [("python", True, "ignored")],
        [("python", True, "answered")],
        [("python", False, "passed_over"), ("lookup", True, "answered")],
        [],
    ]


def test_results_find_their_calls_by_id(tmp_path):
    both = CALLED | {"tool_calls": [{"id": "b", "function": {"name": "lookup"}}, *CALLED["tool_calls"]]}
    (episode,) = episodes(tmp_path, [both, FAILED, {"role": "tool", "tool_call_id": "b", "content": "7"}])
    assert states(episode) == [("lookup", True, "answered"), ("python", True, "failed")]


def test_a_result_within_the_models_own_turn_answers_nothing(tmp_path):
    text = f"{call()}\n<tool_response>\n7\n</tool_response>\nSo 7."
    (episode,) = episodes(tmp_path, text, prompt=PROMPT % 1)
    assert (episode.text, states(episode)) == (text, [("python", True, "last")])


def test_an_error_is_told_by_how_a_result_opens(tmp_path):
    errors = [
        "Error executing tool: x",
        '{"error": "x"}',
        "Traceback (most recent call last):\nx",
        "KeyError: 1",
        '  File "a.py", line 1\nSyntaxError: invalid syntax',
    ]
    sound = ["Error correction is a field.", '{"error": null, "n": 1}', "No error: all passed", ""]
    found = episodes(tmp_path, *map(answered, errors + sound))
    assert [episode.calls[0].outcome for episode in found] == ["failed"] * 5 + ["answered"] * 4


@pytest.mark.parametrize(
    "line",
    [
        {"trajectories": [{"messages_and_choices": [{"message": 3}, 4, {"role": 5}], "reward": "x"}]},
        {"traces": [{"nodes": [{"parent": 0}, {"parent": 7, "message": []}], "rewards": [1]}]},
        {"group_idx": None, "steps": [{"logs": {"tool_call_0": None}, "metrics": 3}], "iteration": 1},
        {"step": 1, "completion": [{"role": "assistant", "tool_calls": [3, "x", {"function": 1}]}, FAILED]},
        {"step": 1, "completion": [ASKED, FAILED], "stop_reason": ["length"]},
    ],
)
def test_an_odd_line_costs_no_other_episode(tmp_path, line):
    rows = [{"step": 1, "completion": FLAT, "reward": 1}, line]
    write_lines(write_run(tmp_path, learning()) / "completions.jsonl", rows)
    assert only_run(tmp_path)["tools"]["by_tool"]["python"]["errors"] == 1
