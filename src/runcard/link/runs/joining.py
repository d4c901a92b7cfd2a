"""Join the records of one training: first its copies, then its parts, then what runcard.toml says."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from runcard.link.policy import DECLARED, decide
from runcard.link.runs import excerpts, parts, respelled
from runcard.link.runs.copies import find_copies, subject_of
from runcard.link.runs.copy_clues import SAME_VALUES, Record, likeness, records_of
from runcard.link.runs.union import derivedness, united, with_copy
from runcard.model.decision import NOBODY, Clue, Decision, Question, Strength
from runcard.model.run import Run, Status, warned
from runcard.read.rows.trainings import false_starts, is_given_up

_FALSE_START = Clue("false-start", Strength.NAMED, "it broke off at once, and the next run has the same name")


class Joining:
    """The record whose name a run has is its head. In a decision, a candidate is a record's position."""

    def __init__(
        self, records_by_source: Sequence[Sequence[Run]], declared: Mapping[Run, Run | None]
    ) -> None:
        self.decisions: dict[Run, Decision] = {}
        self._records = records_of(records_by_source)
        self._joined_to: dict[Run, Run] = {}
        self._wholes = {run: run for run in self._records}
        self._join_copies([[run for run in runs if run not in declared] for runs in records_by_source])
        self._join_parts([run for run in self._wholes if run not in declared])
        self._join_excerpts([run for run in self._wholes if run not in declared])
        self._join_false_starts([run for run in self._wholes if run not in declared])
        for run in sorted(declared, key=lambda run: run.first_step):
            other = declared[run]
            key = NOBODY if other is None else self._key(other)
            self.decisions[run] = decide(Question.RUN, subject_of(run), {key: [DECLARED]})
            if other is not None:
                self._join(run, self.head_of(other))
        self._ask_about_respelled(declared)

    def head_of(self, record: Run) -> Run:
        while record in self._joined_to:
            record = self._joined_to[record]
        return record

    def whole(self, head: Run) -> Run:
        return self._wholes[head]

    def _key(self, run: Run) -> str:
        return str(self._records[run].position)

    def _join_copies(self, runs_by_source: list[list[Run]]) -> None:
        copies = find_copies(runs_by_source)
        for alike in copies.sets:
            head, *others = sorted(alike, key=derivedness)
            self._wholes[head] = united(alike)
            for other in others:
                self._joined_to[other] = head
                del self._wholes[other]
        for run, decision in copies.decisions.items():
            self.decisions[run] = decision.renamed(lambda key: self._key(copies.candidates[key]))

    def _join_parts(self, heads: list[Run]) -> None:
        by_folder = defaultdict(list)
        for head in heads:
            by_folder[head.source.rpartition("/")[0]].append(head)
        found: dict[Run, dict[Run, list[Clue]]] = {}
        for neighbours in by_folder.values():
            for run in neighbours:
                if parts.split_of(run) or parts.begins_late(run):
                    found[run] = self._candidates(run, neighbours)
        resumptions = Counter(other for run in found if not parts.split_of(run) for other in found[run])
        for run in sorted(filter(found.get, found), key=lambda run: run.first_step):
            for other, clues in found[run].items():
                if resumptions[other] > 1 and not parts.split_of(run):
                    clues.append(parts.BRANCHES)
            by_key = {self._key(other): other for other in found[run]}
            candidates = {key: found[run][other] for key, other in by_key.items()}
            self.decisions[run] = decision = decide(Question.RUN, subject_of(run), candidates)
            if decision.answer:
                self._join(run, self.head_of(by_key[decision.answer]))

    def _join_excerpts(self, heads: list[Run]) -> None:
        """The log has all of an excerpt's values, at their true steps."""
        logs = [head for head in heads if not head.in_table]
        for run in heads:
            part = self._wholes[run]
            if not logs or not run.in_table or part.completions or not excerpts.may_be_excerpt(part):
                continue
            found = [log for log in logs if excerpts.is_excerpt(part, self._wholes[log])]
            if len(found) != 1:
                continue
            whole = self._wholes[found[0]]
            self._wholes[found[0]] = replace(
                whole,
                other_sources=tuple(dict.fromkeys([*whole.other_sources, part.source, *part.other_sources])),
                other_names=tuple(dict.fromkeys([*whole.other_names, part.name, *part.other_names])),
                private=whole.private | part.private,
            )
            del self._wholes[run]
            self._joined_to[run] = found[0]
            self.decisions[run] = decide(Question.RUN, subject_of(run), {self._key(found[0]): [SAME_VALUES]})

    def _join_false_starts(self, heads: list[Run]) -> None:
        """A tracker makes a new run of each attempt. One that broke off at once adds nothing to the next."""
        by_name = defaultdict(list)
        for head in heads:
            if head.started and not head.in_table:
                by_name[head.name].append(head)
        for namesakes in by_name.values():
            *earlier, latest = sorted(namesakes, key=lambda run: run.started or 0)
            attempts: dict[Run, list[Run]] = defaultdict(list)
            for run in reversed(earlier):
                whole = self._wholes[run]
                broke_off = whole.status in (Status.CRASHED, Status.STOPPED)
                if broke_off and is_given_up(whole, self._wholes[latest]):
                    attempts[latest].insert(0, self._wholes.pop(run))
                    self._joined_to[run] = latest
                    candidates = {self._key(latest): [_FALSE_START]}
                    self.decisions[run] = decide(Question.RUN, subject_of(run), candidates)
                else:
                    latest = run
            for head, given_up in attempts.items():
                whole = self._wholes[head]
                private = whole.private.union(*(run.private for run in given_up))
                self._wholes[head] = warned(replace(whole, private=private), false_starts(given_up))

    def _ask_about_respelled(self, declared: Mapping[Run, Run | None]) -> None:
        """Their metrics cannot be matched by name, so only the author can join them."""
        for pair in respelled.pairs([record for run, record in self._records.items() if run not in declared]):
            heads = {self.head_of(record.run): None for record in pair}
            unasked = [head for head in heads if head not in self.decisions]
            if len(heads) > 1 and unasked:
                run = min(reversed(unasked), key=lambda head: len(self._wholes[head].other_sources))
                candidates = {self._key(head): respelled.CLUES for head in heads if head is not run}
                self.decisions[run] = decide(Question.RUN, subject_of(run), candidates)

    def _candidates(self, run: Run, neighbours: list[Run]) -> dict[Run, list[Clue]]:
        part = self._whole_record(run)
        candidates = {}
        for other in neighbours:
            whole = self._whole_record(other)
            if clues := parts.clues_for(part, whole):
                candidates[other] = clues
        if len(candidates) > 1:
            for other, clues in candidates.items():
                clues += likeness(part, self._records[other])
        return candidates

    def _whole_record(self, head: Run) -> Record:
        return replace(self._records[head], run=self._wholes[head])

    def _join(self, record: Run, head: Run) -> None:
        part, run = self._wholes.pop(record), self._wholes[head]
        same_count = part.step_name == run.step_name
        if same_count and parts.split_of(part) and not parts.split_of(run):
            whole = parts.with_validation(run, part)
        elif same_count and parts.begins_late(part) and part.last_step > run.last_step:
            whole = parts.with_resumption(run, part)
        else:
            whole = with_copy(run, part)
        sources = dict.fromkeys([*run.other_sources, part.source, *part.other_sources])
        names = dict.fromkeys([run.name, *run.other_names, part.name, *part.other_names])
        self._wholes[head] = replace(
            whole,
            other_sources=tuple(sources),
            other_names=tuple(name for name in names if name != whole.name),
        )
        self._joined_to[record] = head
