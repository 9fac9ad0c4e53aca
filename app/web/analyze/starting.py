"""Whether a job may start. None does until the visitor has seen how its files are read."""

from ...choices import NO_ID
from .request import OUTCOMES, Preview


def reason_to_wait(seen: Preview, now: Preview) -> str:
    request = now.request
    plan = request.plan
    if OUTCOMES in now.files and not plan.outcomes:
        return "Mark at least one outcome, or do without the table of outcomes."
    if not (plan.domain or plan.outcomes or request.predictor):
        return "Choose a domain for features, or mark an outcome for a report."
    if request.sources != seen.request.sources:
        return "The columns were read anew. Check them, then start."
    if request.by_order and not request.same_order:
        return (
            "No column names the people, so nothing shows whose scores are whose. Mark that column "
            "in both files, or tick the box if they have the same people in the same order."
        )
    other_people = seen.problem or seen.notes[:1] != now.notes[:1]
    if other_people and plan.id_column == NO_ID and not request.by_order:
        return "No column names the people, so each row is a person. If that is right, start."
    if plan.outcomes and now.summaries != seen.summaries:
        return "This is what your choices give. If it is right, press Start."
    return ""
