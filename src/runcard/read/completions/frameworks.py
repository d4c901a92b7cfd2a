"""The lines of trainers that nest their episodes, as plain rows with a prompt, a completion and rewards."""

import math
from collections.abc import Mapping
from typing import Any

from runcard.model.completion import Speaker, Turn
from runcard.read.completions.messages import messages_of
from runcard.read.completions.turns import turns_by_role

_Row = Mapping[str, Any]
# A file of one of these layouts holds one of these words.
WORDS = ("messages_and_choices", "traces", "assistant_content")
_ROLES = {Speaker.MODEL: "assistant", Speaker.TOOL: "tool", Speaker.USER: "user"}
_STOP = "stop/"


def nested_rows(fields: _Row) -> list[_Row] | None:
    """None unless the line is ART's, prime-rl's or tinker-cookbook's."""
    if "trajectories" in fields:
        return [
            _of_art(item) for item in _objects(fields["trajectories"]) if "messages_and_choices" in item
        ] or None
    if "traces" in fields:
        return [_of_prime_rl(trace) for trace in _objects(fields["traces"]) if "nodes" in trace] or None
    if "group_idx" in fields and "steps" in fields:
        return _of_tinker(fields)
    return None


def _objects(cell: Any) -> list[dict[str, Any]]:
    return [item for item in cell if isinstance(item, dict)] if isinstance(cell, list) else []


def _object(cell: Any) -> dict[str, Any]:
    return cell if isinstance(cell, dict) else {}


def _split(messages: list[dict[str, Any]], written: list[bool]) -> dict[str, Any]:
    """An example in the prompt has the assistant's role too, so the episode starts at what was sampled."""
    if not any(written):
        written = [message.get("role") == "assistant" for message in messages]
    start = written.index(True) if any(written) else len(messages)
    return {"prompt": messages[:start], "completion": messages[start:] or ""}


def _of_art(trajectory: _Row) -> _Row:
    items = _objects(trajectory["messages_and_choices"])
    messages = [
        {"role": "assistant"} | _object(item["message"]) if "message" in item else item for item in items
    ]
    reasons = [item.get("finish_reason") for item in items if "message" in item]
    row = _split(messages, ["message" in item for item in items])
    return row | {"reward": trajectory.get("reward"), "finish_reason": reasons[-1] if reasons else None}


def _of_prime_rl(trace: _Row) -> _Row:
    """A trace may branch. The way to its last node is the episode."""
    nodes = _objects(trace["nodes"])
    way: list[dict[str, Any]] = []
    at = len(nodes) - 1
    while at >= 0:
        way.append(nodes[at])
        parent = nodes[at].get("parent", at - 1)
        at = parent if isinstance(parent, int) and parent < at else -1
    way.reverse()
    row = _split([_object(node.get("message")) for node in way], [bool(node.get("sampled")) for node in way])
    rewards = {name: _weighted(reward) for name, reward in _object(trace.get("rewards")).items()}
    given = [reward for reward in rewards.values() if reward is not None]
    return row | {
        "reward": sum(given) if given else None,
        "reward_parts": rewards,
        "stop_condition": trace.get("stop_condition"),
    }


def _weighted(reward: Any) -> float | None:
    score, weight = (
        (reward.get("score"), reward.get("weight", 1)) if isinstance(reward, dict) else (reward, 1)
    )
    return score * weight if isinstance(score, int | float) and isinstance(weight, int | float) else None


def _of_tinker(fields: _Row) -> list[_Row] | None:
    """It saves no prompt, so the group's number stands in for one."""
    messages: list[dict[str, Any]] = []
    stop = None
    for step in _objects(fields["steps"]):
        logs = _object(step.get("logs"))
        calls = [str(call).partition("(") for key, call in logs.items() if key.startswith("tool_call_")]
        if calls or "assistant_content" in logs:
            written = [
                {"name": name, "arguments": arguments.removesuffix(")")} for name, _, arguments in calls
            ]
            messages.append(
                {"role": "assistant", "content": logs.get("assistant_content"), "tool_calls": written}
            )
        messages += [
            {"role": "tool", "content": said} for key, said in logs.items() if key.startswith("tool_result_")
        ]
        for key, is_set in _object(step.get("metrics")).items():
            if is_set and (key.startswith(_STOP) or key == "max_turns"):
                stop = key.removeprefix(_STOP)
    if not messages:
        return None
    iteration = fields.get("iteration")
    row = {
        "step": iteration,
        "split": fields.get("split"),
        "prompt": f"(not saved: group {fields['group_idx']} of iteration {iteration})",
        "completion": messages,
        "reward": fields.get("total_reward"),
        "stop_condition": stop,
    }
    return [row]


def of_skyrl(row: _Row) -> _Row:
    """Its score may be given token by token."""
    scores = row.get("score")
    if isinstance(scores, list) and all(isinstance(score, float | int) for score in scores):
        return {**row, "score": math.fsum(scores) if all(map(math.isfinite, scores)) else None}
    return row


def of_swift(row: _Row) -> _Row:
    """ms-swift saves only the last message as the completion, and the turns before it in the prompt."""
    prompt, last, count = row.get("prompt"), row.get("completion"), row.get("num_turns")
    turns = int(count) if isinstance(count, int | float) and 1 <= count < math.inf else None
    if not isinstance(last, str) or turns == 1:
        return row
    messages = messages_of(prompt)
    if messages is None:
        if not isinstance(prompt, str) or not (turns or "</tool_response>" in prompt):
            return row
        messages = _as_messages(turns_by_role(prompt))
    answers = [at for at, message in enumerate(messages) if message["role"] == "assistant"]
    if turns:
        earlier = answers[1 - turns :]
    else:
        asked = max(
            (at for at, message in enumerate(messages) if message["role"] == "user"), default=len(messages)
        )
        earlier = [at for at in answers if at > asked]
    if not earlier:
        return row
    episode = [*messages[earlier[0] :], {"role": "assistant", "content": last}]
    return {**row, "prompt": messages[: earlier[0]], "completion": episode}


def _as_messages(turns: tuple[Turn, ...]) -> list[dict[str, Any]]:
    """Of a prompt, whose opening is nobody's answer."""
    roles = [_ROLES[turn.speaker] if at else "user" for at, turn in enumerate(turns)]
    return [{"role": role, "content": turn.text} for role, turn in zip(roles, turns)]
