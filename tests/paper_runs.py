"""Small projects to make a paper's figures from."""

from support import learning, write, write_run

# The learning rate, and where the reward and the length end.
_RUNS = {
    "rates/fast": (1e-4, 0.8, 400.25),
    "rates/slow": (1e-6, 0.0621, 96.25),
    "sizes/large": (1e-5, 0.5, 200),
    "sizes/small": (1e-5, 0.4, 300),
}


def sweep(folder):
    for name, (rate, reward, length) in _RUNS.items():
        rows = learning(seed=list(name.encode()))
        for row in rows:
            row |= {"completion_length": length, "learning_rate": rate, "loss": row["reward"] - 0.5}
            row["reward"] = reward * min((row["reward"] - 0.1) / 0.5, 1)
            if row["step"] % 10 == 0:
                row["eval_reward"] = row["reward"]
        rows[-15]["grad_norm"] = 1e4
        write_run(folder / name, rows)
    return folder


def scored_runs(folder):
    lines = ["model,step,benchmark,accuracy,n"]
    for benchmark, start in {"gsm8k": 0.5, "math500": 0.2}.items():
        lines.append(f"base,,{benchmark},{start},500")
        lines += [f"tuned,{step},{benchmark},{start + step / 1000},500" for step in (50, 100, 150)]
    write(folder / "scores.csv", "\n".join(lines) + "\n")
    return folder
