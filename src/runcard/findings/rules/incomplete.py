from runcard.findings.evidence import Evidence
from runcard.findings.rule import (
    Finding,
    Limits,
    NotChecked,
    Rule,
    Severity,
    Telling,
)
from runcard.metrics.roles import ANY_KIND
from runcard.wording import code_span


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    run = evidence.run
    closed = evidence.summary.runtime is not None
    if run.crash and not closed:
        planned = f" of {run.planned_steps:,}" if run.planned_steps else ""
        gist = f"The log ends in an error after step {run.last_step:,}{planned}: {code_span(run.crash)}"
        missing = (run.last_step, max(run.planned_steps or 0, run.last_step))
        return Finding(Severity.WARNING, (), (missing,), gist, quotes_crash=True)
    if not run.planned_steps:
        raise NotChecked("the log does not give the planned number of steps")
    if run.last_step >= limits["share"] * run.planned_steps:
        return None
    gist = f"The log stops at step {run.last_step:,} of {run.planned_steps:,}."
    detail = "The Trainer closed the run itself, as after early stopping." if closed else ""
    return Finding(Severity.NOTE, (), ((run.last_step, run.planned_steps),), gist, detail)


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
    telling=Telling.LAST,
)
