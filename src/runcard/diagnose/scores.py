"""A run's benchmark scores, in words."""

from runcard.analyse.scores.course import Course
from runcard.analyse.scores.texts import items_text, score_text
from runcard.common.wording import capital, counted
from runcard.diagnose.evidence import Evidence

_MOST_TOLD = 2


def score_journey(course: Course) -> str:
    start = "for the base model" if course.first is course.base else f"at step {course.first_step:,}"
    return (
        f"from {score_text(course.first)} {start} to {score_text(course.last)} at step {course.last_step:,}"
    )


def scores_told(evidence: Evidence) -> str:
    """It never calls a change clear: the table, which makes more tests, might not."""
    courses = sorted(evidence.summary.courses, key=lambda course: -(course.last.n or 0))
    sentences = [_told(course) for course in courses[:_MOST_TOLD]]
    if len(courses) > _MOST_TOLD:
        sentences.append(f"It has scores on {counted(len(courses) - _MOST_TOLD, 'more benchmark')}.")
    return " ".join(map(capital, sentences))


def _told(course: Course) -> str:
    if course.first is course.last:
        return f"on {course.label} it scores {score_text(course.last)}."
    bounds = course.gain_bounds(tests=1)
    is_open = bounds is not None and bounds[0] <= 0 <= bounds[1]
    caveat = f", which {items_text(course.last.n)} cannot tell from no change" if is_open else ""
    return f"on {course.label} it went {score_journey(course)}{caveat}."
