from runcard.common.wording import code_span
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import DURATION, Tip, higher
from runcard.diagnose.rule import Finding, Limits, Mention, NotChecked, Rule, Severity
from runcard.link.plan import is_planned_by_config
from runcard.model.run import Status
from runcard.names.metrics.roles import ANY_KIND
from runcard.names.metrics.trainers import Trainer

_RESUME = Tip(
    "Look for a later checkpoint, or resume the run",
    {
        Trainer.HUGGING_FACE: "trainer.train(resume_from_checkpoint=True)",
        Trainer.VERL: "trainer.resume_mode=auto",
        Trainer.OPENRLHF_RL: "--ckpt.load_enable",
        Trainer.OPENRLHF: "--ckpt.load_enable",
        Trainer.LIGHTNING: "trainer.fit(ckpt_path=...)",
    },
    amounts_to=higher(DURATION),
)
_BY_STATUS = {
    Status.RUNNING: "Its record has no ending yet. It would have none, too, if the whole machine went down.",
    Status.STOPPED: "The run was interrupted, or its job was cancelled.",
}
_LONGEST_IN_PARAGRAPH = 120
_CRASHED = "The job crashed or was killed, so the curves show only a part of the run."
_CLOSED = "The run was stopped on purpose, by a callback or a time limit."


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    run, plan = evidence.run, evidence.run.planned_steps
    closed = evidence.summary.runtime is not None
    if run.crash and not closed:
        planned = f" of {plan:,}" if plan else ""
        brief = run.crash.partition(". ")[0] + "." if _goes_on(run.crash) else run.crash
        return Finding(
            Severity.WARNING,
            (),
            ((run.last_step, max(plan or 0, run.last_step)),),
            f"The log ends in an error after step {run.last_step:,}{planned}: {code_span(brief)}",
            f"In full: {code_span(run.crash)}" if brief != run.crash else "",
            means=_CRASHED,
            remedies=(Tip("Remove the cause of the error"), _RESUME),
            quotes_crash=True,
        )
    if run.status == Status.CRASHED:
        planned = f" of {plan:,}" if plan else ""
        return Finding(
            Severity.WARNING,
            (),
            ((run.last_step, max(plan or 0, run.last_step)),),
            f"The run crashed after step {run.last_step:,}{planned}.",
            means=_CRASHED,
            remedies=(Tip("Look for the error in the job's output"), _RESUME),
        )
    if not plan:
        raise NotChecked("the log does not give the planned number of steps")
    is_running = run.status == Status.RUNNING
    has_no_row_left = run.status in (Status.FINISHED, Status.UNKNOWN) and not run.is_short_of_plan
    if has_no_row_left or run.last_step >= limits["share"] * plan:
        return None
    gist = f"The log stops at step {run.last_step:,} of {plan:,}."
    detail = "The Trainer closed the run itself, as after early stopping." if closed else ""
    if is_planned_by_config(run):
        detail = f"The planned number is that of its settings. {detail}".strip()
    return Finding(
        Severity.NOTE,
        (),
        ((run.last_step, plan),),
        f"It was last seen running at step {run.last_step:,} of {plan:,}." if is_running else gist,
        detail,
        means=_CLOSED if closed else _BY_STATUS.get(run.status, ""),
        remedies=(Tip("Build the report again when it has finished"),) if is_running else (),
    )


def _goes_on(error: str) -> bool:
    return len(error) > _LONGEST_IN_PARAGRAPH and ". " in error


RULE = Rule(
    "incomplete",
    "Log ends early",
    ANY_KIND,
    check,
    looks_for="A log that ends before the planned number of steps. A warning if it ends in an error.",
    means="The run may still be going, may have crashed or been stopped, or this may be an early "
    "checkpoint. The log alone does not say which.",
    remedies=(_RESUME,),
    thresholds={
        "share": (0.99, "the share of the planned steps that counts as complete"),
    },
    mention=Mention.LAST,
)
