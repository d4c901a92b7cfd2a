"""How often the verdicts and findings are right. Prints the tables of docs/accuracy.md.

python benchmarks/accuracy.py [RUNS PER CELL] [FIRST SEED]
"""

import sys

import numpy as np
from faults import FAULTS
from synthetic import HEALTHY, TRENDLESS, Draft, grpo

from runcard.analysis.summary import summarise
from runcard.findings.account import account_of
from runcard.findings.diagnosis import diagnose, diagnose_together
from runcard.findings.evidence import Evidence
from runcard.settings import Settings

LENGTHS = (10, 20, 50, 200, 1000, 5000)
# A fault is not clear in fewer points than this.
FAULT_LENGTHS = (50, 200, 1000, 5000)


def study(draft):
    run, settings = draft.run(), Settings()
    evidence = Evidence(run, summarise(run, settings.headline), settings.headline)
    diagnosis = diagnose(evidence, settings)
    assert not diagnosis.faults, diagnosis.faults
    return evidence, diagnosis


def shown_findings(draft):
    evidence, diagnosis = study(draft)
    return account_of(diagnosis, evidence.run.last_step, muted=(), names={}).findings


def drafted(make, seed, points):
    draft = Draft(seed, points)
    make(draft)
    return draft


def diagnosed(make, seed, points):
    return study(drafted(make, seed, points))[1]


def alarms(make, seed, points):
    return any(finding.severity != "note" for finding in shown_findings(drafted(make, seed, points)))


def claims_change(make, seed, points):
    return diagnosed(make, seed, points).verdict in ("improved", "worsened")


def improves(make, seed, points):
    return diagnosed(make, seed, points).verdict == "improved"


def finds(rule, seed, points):
    """Whether the rule fires, with its onset within 5% of the run's length."""
    if rule == "duplicate-run":
        return finds_duplicate(seed, points)
    draft = Draft(seed, points)
    onset = (FAULTS[rule](draft) + 1) * draft.every
    spans = [span for finding in shown_findings(draft) if finding.id == rule for span in finding.steps]
    if rule.endswith("-spike"):  # Heavy tails bring spikes of their own, so this very one must be listed.
        return any(first <= onset <= last for first, last in spans)
    return bool(spans) and abs(spans[0][0] - onset) <= 0.05 * points * draft.every


def finds_duplicate(seed, points):
    drafts = [Draft(seed, points), Draft(seed, points), Draft(seed + 10**6, points)]
    for draft in drafts:
        grpo(draft)
    drafts[1].columns["reward"] *= 1 + drafts[1].noise(1e-5)
    diagnoses = diagnose_together(dict(map(study, drafts)), Settings()).values()
    return [any(f.id == "duplicate-run" for f in d.findings) for d in diagnoses] == [True, True, False]


def table(title, test, cases, lengths, seeds):
    print(f"\n| {title} | {' | '.join(f'{n:,} points' for n in lengths)} | All |")
    print("|---" + "|--:" * (len(lengths) + 1) + "|")
    for name, case in cases.items():
        rates = [np.mean([test(case, seed, points) for seed in seeds]) for points in lengths]
        print(f"| {name} | {' | '.join(f'{rate:.1%}' for rate in [*rates, np.mean(rates)])} |", flush=True)


def main(count=200, first=0):
    seeds = range(first, first + count)
    table("Healthy, with a warning or an error", alarms, HEALTHY, LENGTHS, seeds)
    table("Trendless, called improved or worsened", claims_change, TRENDLESS, LENGTHS, seeds)
    table("Healthy, called improved", improves, HEALTHY, LENGTHS, seeds)
    rules = {rule: rule for rule in sorted([*FAULTS, "duplicate-run"])}
    table("Planted fault, found and placed", finds, rules, FAULT_LENGTHS, seeds)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
