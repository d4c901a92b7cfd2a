from runcard.findings.evidence import Evidence
from runcard.findings.rule import (
    ANY_KIND,
    Finding,
    Limits,
    NotChecked,
    Rule,
)


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    run = evidence.run
    if run.crash and "train_runtime" not in run.totals:
        planned = f" of {run.planned_steps:,}" if run.planned_steps else ""
        quoted = run.crash.replace("`", "'")
        gist = f"The log ends in an error after step {run.last_step:,}{planned}: `{quoted}`"
        return Finding("warning", (), ((run.last_step, max(run.planned_steps or 0, run.last_step)),), gist)
    if not run.planned_steps:
        raise NotChecked("the log does not give the planned number of steps")
    if run.last_step >= limits["share"] * run.planned_steps:
        return None
    closed = (
        "The Trainer closed the run itself, as after early stopping." if "train_runtime" in run.totals else ""
    )
    gist = f"The log stops at step {run.last_step:,} of {run.planned_steps:,}."
    return Finding("note", (), ((run.last_step, run.planned_steps),), gist, closed)


RULE = Rule(
    "incomplete",
    "Log ends early",
    ANY_KIND,
    check,
    looks_for="A log that ends before the planned number of steps. A warning if it ends in an error.",
    means="The run may still be going, may have crashed or been stopped, or this may be an early "
    "checkpoint. The log alone does not say which.",
    remedy="Look for a later checkpoint, or continue with `trainer.train(resume_from_checkpoint=True)`.",
    thresholds={
        "share": (0.99, "the share of the planned steps that counts as complete"),
    },
)
