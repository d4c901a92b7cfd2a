"""How often the verdicts and findings are right. Prints the tables of docs/accuracy.md."""

import argparse
from collections import Counter
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from faults import FAULTS, GRADED, VARIANTS, loss_climbs
from real_noise import donors_in
from synthetic import HEALTHY, TRENDLESS, Draft, RealDraft, SlowDraft, grpo, small_test_set

from runcard.analyse.summary import summarise
from runcard.config.settings import Settings
from runcard.diagnose.account import account_of
from runcard.diagnose.diagnosis import checks_across, diagnose
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.rules import RULES
from runcard.link.measures import measured_run

LENGTHS = (5, 10, 20, 50, 200, 1000, 5000)
# A fault is not clear in fewer points than this.
FAULT_LENGTHS = (50, 200, 1000)
GRADED_LENGTH = 200
# How far from a fault its finding may begin, as a share of the run.
NEAR = 0.05
# Steady changes in the reward, in standard deviations of its fast noise.
GAINS, GAIN_NOISE = (1, 2, 4, 8, 16), 0.04


def study(draft):
    run, settings = draft.run(), Settings()
    evidence = Evidence(run, summarise(measured_run(run, settings), settings.headline), settings.headline)
    diagnosis = diagnose(evidence, settings)
    assert not diagnosis.faults, diagnosis.faults
    return evidence, diagnosis


def shown_findings(draft):
    evidence, diagnosis = study(draft)
    return account_of(diagnosis, evidence.run.last_step, muted=(), names={}).findings


def drafted(make, seed, points, noise=Draft):
    draft = noise(seed, points)
    make(draft)
    return draft


def alarms(make, seed, points, noise=Draft):
    return bool(alarming_rules(make, seed, points, noise))


def alarming_rules(make, seed, points, noise):
    findings = shown_findings(drafted(make, seed, points, noise))
    return [finding.id for finding in findings if finding.severity != "note"]


def verdict(make, seed, points, noise=Draft):
    return study(drafted(make, seed, points, noise))[1].verdict


def claims_change(make, seed, points, noise=Draft):
    return verdict(make, seed, points, noise) in ("improved", "worsened")


def finds(rule, seed, points, noise=Draft, plant=None):
    """Whether the rule fires, with its onset near the fault's."""
    if rule == "duplicate-run":
        return finds_duplicate(seed, points, noise)
    draft = noise(seed, points)
    onset = ((plant or FAULTS[rule])(draft) + 1) * draft.every
    spans = [span for finding in shown_findings(draft) if finding.id == rule for span in finding.steps]
    # Heavy tails bring spikes of their own, so this very one must be listed.
    if rule.endswith("-spike") and plant is not loss_climbs:
        return any(first <= onset <= last for first, last in spans)
    return bool(spans) and abs(spans[0][0] - onset) <= NEAR * points * draft.every


def fires(rule, plant, seed, points, noise):
    if rule == "duplicate-run":
        return finds_duplicate(seed, points, noise)
    return any(finding.id == rule for finding in shown_findings(drafted(plant, seed, points, noise)))


def finds_duplicate(seed, points, noise):
    drafts = [drafted(grpo, number, points, noise) for number in (seed, seed, seed + 10**6)]
    drafts[1].columns["reward"] *= 1 + drafts[1].noise(1e-5)
    checks = checks_across([measured_run(draft.run(), Settings()) for draft in drafts], Settings())
    return [any(check.finding for check in of_run) for of_run in checks.values()] == [True, True, False]


def print_head(*cells):
    print()
    print_row(*cells)
    print("|---" + "|--:" * (len(cells) - 1) + "|")


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def print_by_length(title, test, cases, noises, seeds):
    print_head(title, *(f"{points:,}" for points in LENGTHS), "All")
    for noise_name, noise in noises.items():
        for name, make in cases.items():
            if make is small_test_set and noise is not Draft:
                continue  # Its only noise is that of sampling.
            rates = [np.mean([test(make, seed, points, noise) for seed in seeds]) for points in LENGTHS]
            print_row(f"{noise_name}: {name}", *(f"{rate:.1%}" for rate in [*rates, np.mean(rates)]))


def false_alarms(noises, seeds):
    rules = Counter()

    def alarmed(*run):
        found = alarming_rules(*run)
        rules.update(found)
        return bool(found)

    print_by_length("Healthy, with a warning or an error", alarmed, HEALTHY, noises, seeds)
    print("\nBy rule:", ", ".join(f"{rule} {count}" for rule, count in rules.most_common()))


def alarms_by_rule(noises, seeds):
    """The runs of each cell are one project, so that each may be taken for a copy of any other."""
    noted, alarmed, total = Counter(), Counter(), Counter()
    for (name, noise), make, points in product(noises.items(), HEALTHY.values(), LENGTHS):
        drafts = [drafted(make, seed, points, noise) for seed in seeds]
        findings = [finding for draft in drafts for finding in shown_findings(draft)]
        across = checks_across([measured_run(draft.run(), Settings()) for draft in drafts], Settings())
        findings += [check.finding for checks in across.values() for check in checks if check.finding]
        noted.update((finding.id, name) for finding in findings)
        alarmed.update((finding.id, name) for finding in findings if finding.severity != "note")
        total[name] += len(drafts)
    print_head("Healthy runs with an alarm (with any finding)", *(f"{n}, of {total[n]:,}" for n in noises))
    for rule in sorted(RULES):
        print_row(f"`{rule}`", *(f"{alarmed[rule, name]} ({noted[rule, name]})" for name in noises))


def false_trends(noises, seeds):
    print_by_length("Trendless, called changed", claims_change, TRENDLESS, noises, seeds)


def true_trends(noises, seeds):
    print_by_length(
        "Healthy, called improved", lambda *run: verdict(*run) == "improved", HEALTHY, noises, seeds
    )


def steady_changes(noises, seeds):
    def sloping(gain):
        return lambda draft: grpo(
            draft, success=0.5 + gain * GAIN_NOISE * (draft.time - 0.5), noise=GAIN_NOISE
        )

    print_head("Called improved, at a change of", *(f"{gain:+}" for gain in (-GAINS[0], *GAINS)))
    for points in (20, *FAULT_LENGTHS):
        for name, noise in noises.items():
            rates = [
                np.mean([verdict(sloping(gain), seed, points, noise) == "improved" for seed in seeds])
                for gain in (-GAINS[0], *GAINS)
            ]
            print_row(f"{points:,} points, {name}", *(f"{rate:.0%}" for rate in rates))


def clear_faults(noises, seeds, rules=RULES):
    faults = {rule: (rule, FAULTS.get(rule)) for rule in [*FAULTS, "duplicate-run"]}
    faults |= {f"{rule}: {form}": (rule, plant) for form, (rule, plant) in VARIANTS.items()}
    runs = [(seed, points) for seed in seeds for points in FAULT_LENGTHS]
    print_head("Clear fault, found (and placed)", *noises)
    for name, (rule, plant) in sorted(faults.items()):
        if rule not in rules:
            continue
        cells = []
        for noise in noises.values():
            placed = [finds(rule, *run, noise, plant) for run in runs]
            found = [hit or fires(rule, plant, *run, noise) for hit, run in zip(placed, runs)]
            cells.append(f"{np.mean(found):.0%} ({np.mean(placed):.0%})")
        print_row(name, *cells)


def graded_faults(noises, seeds):
    print_head(f"Found, in % ({' / '.join(noises)})", "Smallest", "", "", "", "Largest")
    for name, fault in GRADED.items():
        cells = []
        for size in fault.sizes:
            plant = partial(fault.plant, size=size)
            rates = [
                np.mean([fires(fault.rule, plant, seed, GRADED_LENGTH, noise) for seed in seeds])
                for noise in noises.values()
            ]
            cells.append(
                f"**{fault.label.format(size)}**: {' / '.join(f'{100 * rate:.0f}' for rate in rates)}"
            )
        print_row(name, *cells)


TABLES = {
    table.__name__.replace("_", "-"): table
    for table in (
        false_alarms,
        alarms_by_rule,
        false_trends,
        true_trends,
        steady_changes,
        clear_faults,
        graded_faults,
    )
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="?", type=int, default=200, help="runs for each cell")
    parser.add_argument("seed", nargs="?", type=int, default=0, help="the first seed")
    parser.add_argument("--logs", type=Path, help="take noise from these logs too: a subfolder per project")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--rules", nargs="+", choices=RULES, default=RULES, help="of the clear faults")
    options = parser.parse_args()

    noises = {"fast": Draft, "slow": SlowDraft}
    if options.logs:
        projects = donors_in(options.logs) if options.logs.is_dir() else []
        if {donors[0].reinforcement for donors in projects} != {True, False}:
            parser.error(f"{options.logs} must hold a long reinforcement run and a long supervised one")
        print(f"Real noise: {sum(map(len, projects))} runs of {len(projects)} projects")
        noises["real"] = partial(RealDraft, projects=projects)
    tables = TABLES | {"clear-faults": partial(clear_faults, rules=options.rules)}
    for name in options.tables:
        tables[name](noises, range(options.seed, options.seed + options.runs))


if __name__ == "__main__":
    main()
