"""Give a report its claims: those of each experiment and table, and those of its lead."""

from dataclasses import replace

from runcard.compare.claims.experiment import experiment_claims
from runcard.compare.claims.grounds import Grounds
from runcard.compare.claims.opening import line_of, opening_of
from runcard.compare.claims.scores import table_claims
from runcard.compare.finishing import stopped_early
from runcard.compare.results import Report
from runcard.model.project import Project


def with_claims(report: Report, project: Project) -> Report:
    grounds, stopped = Grounds(report, project.decisions), stopped_early(report)
    experiments = []
    for experiment in report.experiments:
        concluded = replace(experiment, claims=experiment_claims(experiment, grounds))
        claims = replace(concluded.claims, line=line_of(concluded, stopped, grounds))
        experiments.append(replace(concluded, claims=claims))
    tables = tuple(replace(table, claims=table_claims(table, grounds)) for table in report.benchmarks.tables)
    benchmarks = replace(report.benchmarks, tables=tables)
    report = replace(report, experiments=tuple(experiments), benchmarks=benchmarks)
    return replace(report, opening=opening_of(report, grounds, project.earlier_stages))
