import re

from runcard.analyse.steady import FEWEST_POINTS, Climb, steady_climb
from runcard.common.wording import from_to, number
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import Tip
from runcard.diagnose.rule import Finding, Limits, NotChecked, Rule, Severity
from runcard.diagnose.workload import growth_of_work
from runcard.names.metrics.resources import PERCENT, Device, Memory, memory_in
from runcard.names.metrics.roles import ANY_KIND

_OUT_OF_MEMORY = re.compile(r"out.?of.?memory|MemoryError|\boom\b|allocate memory|low on memory", re.I)
_ON_GPU = re.compile(r"\b(cuda|gpu|hip|mps|npu|xpu)\b", re.I)
_NAMES = {Device.GPU: "GPU memory", Device.HOST: "Host memory", None: "Memory"}
_FULL = 100
_MORE_WORK = "The steps grew too, as with longer answers, which may be all that needs the memory."
_LEAVE_ROOM = Tip("Leave room for the longest answers, with a smaller batch on each device")


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    logged = [memory for key in evidence.summary.metrics if (memory := memory_in(key))]
    logged = [memory for memory in logged if evidence.summary.metrics[memory.key].count >= FEWEST_POINTS]
    if not logged:
        raise NotChecked(f"it needs {FEWEST_POINTS} values of the memory in use")
    findings = []
    for memory in logged:
        climb = steady_climb(evidence.finite(memory.key))
        if climb and climb.factor >= limits["factor"] and (finding := _finding(evidence, memory, climb)):
            findings.append(finding)
    return min(findings, key=lambda finding: finding.severity.rank, default=None)


def _finding(evidence: Evidence, memory: Memory, climb: Climb) -> Finding | None:
    warning = _crash(evidence, memory) or _shortage(evidence, memory, climb)
    is_for_work = (growth_of_work(evidence, climb) or 1) >= climb.factor
    if is_for_work and not warning:
        return None
    journey = from_to(climb.early, climb.late)
    unit = memory.unit if memory.unit in (PERCENT, "") else f" {memory.unit}"
    return Finding(
        Severity.WARNING if warning else Severity.NOTE,
        (memory.key,),
        (evidence.whole_run,),
        f"{_NAMES[memory.device]} climbed steadily, {journey}{unit}{warning}.",
        f"`{memory.key}` gained {number(100 * climb.per_step, 2)}{unit} every 100 steps.",
        means=_MORE_WORK if is_for_work else "",
        remedies=(_LEAVE_ROOM,) if is_for_work else (),
    )


def _crash(evidence: Evidence, memory: Memory) -> str:
    """A clause, if the run ended for want of this very memory."""
    crash = evidence.run.crash
    device = Device.GPU if _ON_GPU.search(crash) else Device.HOST
    if _OUT_OF_MEMORY.search(crash) and memory.device in (device, None):
        return ", which probably explains the crash"
    return ""


def _shortage(evidence: Evidence, memory: Memory, climb: Climb) -> str:
    """A clause, if it will run out within the plan. Only a percentage tells how much there is."""
    run = evidence.run
    if memory.unit != PERCENT or not run.planned_steps or evidence.summary.runtime is not None:
        return ""
    step = climb.reaches(_FULL)
    if not run.last_step < step < run.planned_steps:
        return ""
    return f"; at that rate it runs out near step {step:,} of {run.planned_steps:,}"


RULE = Rule(
    "memory-growth",
    "Memory keeps growing",
    ANY_KIND,
    check,
    looks_for="Memory that climbs in every part of the run after its first tenth, by more than the answers "
    "grow. A note, unless the run ran out of that memory, or a percentage shows that it will before its "
    "planned end.",
    means="Something is kept from each step, such as tensors that still hold their graph, or a cache "
    "without a limit.",
    remedies=(
        Tip("Look for lists and caches that grow with each step, and detach the tensors that are logged"),
        Tip("Save checkpoints often enough to resume"),
    ),
    thresholds={
        "factor": (1.15, "the least ratio of the late level to the early one"),
    },
)
