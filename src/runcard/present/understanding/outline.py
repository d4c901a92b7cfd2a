"""What was understood, as sections of short entries. The terminal and the overview both show these."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from runcard.common.wording import code_span, listed, plural
from runcard.config.writing import merged, toml_text, under_one_heading
from runcard.model.decision import EVERYTHING, Certainty, Decision, Question
from runcard.model.run import Skipped
from runcard.present.understanding.decisions import (
    alike,
    chooses_main,
    grounds,
    is_a_choice,
    names,
    setting_for,
    statement,
    usable_alternatives,
    usable_fixes,
)
from runcard.present.understanding.facts import FoundRun, FoundScores, Understanding

OPEN_QUESTIONS, CHOICES = "Open questions", "Lines to pick from, if the lead misses the point"
# Their answers have sections of their own.
_TOLD_ELSEWHERE = (Question.HEADLINE, Question.GROUP, Question.EXPERIMENT, Question.ROLE, Question.STAGE)
_MOST_BENCHMARKS, _MOST_STEPS = 3, 3
_LONGEST_FIX = 160
_BY_EXAMPLE, _MOST_EXAMPLES = (Question.NAME, Question.ORDER, Question.TASK), 4
_HOW = {
    Question.FOCUS: "a list may hold several",
    Question.TASK: "runs of one task are ranked together",
    Question.NAME: "write any name",
}


@dataclass(frozen=True)
class Entry:
    # With names as code spans.
    text: str
    why: str = ""
    # The lines of `runcard.toml` that settle it.
    toml: str = ""
    # How many runs, files or questions it stands for.
    count: int = 1


@dataclass(frozen=True)
class Section:
    heading: str
    entries: list[Entry]

    @property
    def count(self) -> int:
        return sum(entry.count for entry in self.entries)


def outline(found: Understanding, *, most_names: int, most_entries: int) -> list[Section]:
    """Runs and scores are merged if they would take more than `most_entries`. No section is empty."""
    undecided = [decision for decision in found.decisions if decision.answer is None]
    sections = [
        Section(OPEN_QUESTIONS, _decisions(undecided, most_names)),
        Section("Main metric", _main_metric(found.decisions)),
        Section("Runs", _runs(found.runs, most_names, most_entries)),
        Section("Groups of seeds", _sets(found.groups, Question.GROUP, found.decisions, most_names)),
        Section("Experiments", _sets(found.experiments, Question.EXPERIMENT, found.decisions, most_names)),
        Section("Stages", _stages(found, most_names)),
        Section("Scores", _scores(found.scores, most_names, most_entries)),
        Section("Other decisions", _decisions(_other_decisions(found), most_names)),
        Section(CHOICES, _choices(found.decisions, most_entries)),
        Section("Not read", _files(found.skipped, most_names)),
        Section("Not used", _files(found.unused, most_names)),
    ]
    return [section for section in sections if section.entries]


def _decisions(decisions: Iterable[Decision], most_names: int) -> list[Entry]:
    entries = []
    for same in alike(decisions):
        is_declared = same[0].certainty is Certainty.DECLARED
        fixes = [] if is_declared else usable_fixes(same[:most_names])
        why = "; ".join(filter(None, [grounds(same[0]), "" if fixes else setting_for(same[0])]))
        entries.append(Entry(statement(same, most_names), why, toml_text(merged(fixes)), len(same)))
    return entries


def _main_metric(decisions: Iterable[Decision]) -> list[Entry]:
    """Only the author knows what the project is about, so the other metrics are always named."""
    entries = []
    for decision in decisions:
        if chooses_main(decision) and decision.answer not in (None, EVERYTHING):
            text = code_span(decision.answer or "")
            if decision.rivals:
                text += f", or else {' or '.join(map(code_span, decision.rivals))}"
            entries.append(Entry(text, grounds(decision), toml_text(merged(usable_fixes([decision])))))
    return entries


def _choices(decisions: Iterable[Decision], most: int) -> list[Entry]:
    """The lines of all other answers, under the table's heading that they share."""
    entries = []
    for decision in filter(is_a_choice, decisions):
        offered = [under_one_heading(other.fix) for other in usable_alternatives(decision)]
        by_setting = defaultdict(list)
        for heading, text in offered:
            if len(text) <= _LONGEST_FIX:
                by_setting[text.partition(" = ")[0].rpartition(".")[2]].append((heading, text))
        room = _MOST_EXAMPLES if decision.question in _BY_EXAMPLE else most + 1
        shown = [one for same in by_setting.values() for one in same[:room]]
        lines = dict.fromkeys(line for one in shown for line in "".join(one).splitlines(keepends=True))
        if lines:
            notes = [_HOW.get(decision.question, ""), "" if shown[0][0] else "for the top of the file"]
            if len(shown) < len(offered):
                notes.append(f"{len(offered) - len(shown):,} more in the JSON")
            entries.append(Entry(statement([decision], 1), "; ".join(filter(None, notes)), "".join(lines)))
    return entries


def _other_decisions(found: Understanding) -> list[Decision]:
    score_files = {scores.source for scores in found.scores}
    others = []
    for decision in found.decisions:
        is_of_score = decision.question is Question.OWNER and decision.subject.split(": ")[0] in score_files
        is_told = decision.question in _TOLD_ELSEWHERE or is_of_score or is_a_choice(decision)
        if decision.answer is not None and not is_told:
            others.append(decision)
    return others


def _runs(runs: Sequence[FoundRun], most_names: int, most_entries: int) -> list[Entry]:
    if len(runs) <= most_entries:
        return [Entry(f"{code_span(run.name)}: {_course([run])}", _place(run)) for run in runs]
    by_headline = defaultdict(list)
    for run in runs:
        by_headline[run.headline].append(run)
    return [
        Entry(f"{names([run.name for run in same], most_names)}: {_course(same)}", count=len(same))
        for same in sorted(by_headline.values(), key=len, reverse=True)
    ]


def _course(runs: Sequence[FoundRun]) -> str:
    fewest, most = min(run.last_step for run in runs), max(run.last_step for run in runs)
    steps = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    judged = f"judged by {code_span(runs[0].headline)}" if runs[0].headline else "with no headline metric"
    return f"{steps} {plural('step', most)}, {judged}"


def _place(run: FoundRun) -> str:
    return f"from {code_span(run.source)}" if run.source and run.source != run.name else ""


def _sets(
    runs_by_name: Mapping[str, Sequence[str]], question: Question, decisions: Sequence[Decision], most: int
) -> list[Entry]:
    by_answer = {decision.answer: decision for decision in decisions if decision.question is question}
    entries = []
    for name, runs in runs_by_name.items():
        decision = by_answer.get(name)
        # The folder that they share is said once.
        members = names([run.removeprefix(f"{name}/") for run in runs], most)
        text = f"{code_span(name)}: {members}" if name else members
        entries.append(Entry(text, grounds(decision) if decision else ""))
    return entries


def _stages(found: Understanding, most_names: int) -> list[Entry]:
    why = {one.subject: grounds(one) for one in found.decisions if one.question is Question.STAGE}
    later_stages = defaultdict(list)
    for model, earlier in found.earlier_stages.items():
        later_stages[earlier, why.get(model, "")].append(model)
    return [
        Entry(f"{code_span(earlier)}, then {names(later, most_names)}", reason, count=len(later))
        for (earlier, reason), later in later_stages.items()
    ]


def _scores(scores: Sequence[FoundScores], most_names: int, most_entries: int) -> list[Entry]:
    by_model, by_reason = defaultdict(list), defaultdict(list)
    for found in sorted(scores, key=lambda found: (not found.is_base, found.run is None)):
        by_model[found.model, found.how].append(found)
        by_reason[found.how].append(found)
    entries = []
    for same in by_model.values() if len(by_model) <= most_entries else by_reason.values():
        models = names([found.model for found in same], most_names)
        benchmarks = listed(
            list(dict.fromkeys(b for found in same for b in found.benchmarks)), _MOST_BENCHMARKS
        )
        files = names([found.source for found in same], most_names)
        entries.append(
            Entry(f"{models} on {benchmarks}{_at_steps(same)}, in {files}", same[0].how, count=len(same))
        )
    return entries


def _at_steps(scores: Sequence[FoundScores]) -> str:
    steps = sorted({step for found in scores for step in found.steps})
    if not steps or len({found.model for found in scores}) > 1:
        return ""
    return f" at {plural('step', len(steps))} {listed([f'{step:,}' for step in steps], _MOST_STEPS)}"


def _files(items: Iterable[Skipped], most_names: int) -> list[Entry]:
    by_reason = defaultdict(list)
    for item in items:
        by_reason[item.reason].append(item.source)
    return [Entry(f"{names(files, most_names)}: {why}", count=len(files)) for why, files in by_reason.items()]
