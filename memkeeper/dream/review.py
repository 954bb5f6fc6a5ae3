"""Settling proposals: a tick in DREAMS.md, or `memkeeper review`."""

from collections.abc import Iterable, Sequence
from datetime import date

from memkeeper.dream.apply import differences, stage_plan
from memkeeper.dream.comparer import Comparer
from memkeeper.dream.diary import change_lines, stage_diary
from memkeeper.dream.past import recall_past
from memkeeper.dream.plan import Plan
from memkeeper.dream.proposals import Offer, read_offers
from memkeeper.dream.results import Proposal, Proposals
from memkeeper.dream.shelf import Entry
from memkeeper.dream.skills import find_skills, stage_skill
from memkeeper.dream.undo import keep_for_undo
from memkeeper.errors import MemkeeperError, NotFoundError
from memkeeper.workspace import git
from memkeeper.workspace.workspace import Workspace
from memkeeper.workspace.writer import Change


def pending(workspace: Workspace) -> list[Proposal]:
    return [offer.public() for offer in read_offers(workspace)]


def review(workspace: Workspace, accept: Sequence[str], reject: Sequence[str]) -> Proposals:
    if not accept and not reject:
        return Proposals(tuple(pending(workspace)))
    comparer = Comparer()
    _plan(workspace, accept, reject, comparer)
    comparer.end_rehearsal()
    with workspace.writing() as change:
        plan = _plan(workspace, accept, reject, comparer)
        stage_plan(change, plan)
        stage_skills(change, plan)
        keep_for_undo(change, "review")
        report = list(change_lines(plan))
        stage_diary(change, plan, ["Proposals were accepted.", "", *report] if report else [])
        paths = change.paths
        git.promise(change)
    git.commit(workspace, paths, f"Review: accept {len(accept)}, refuse {len(reject)}")
    return Proposals(tuple(pending(workspace)), tuple(each for each, _ in differences(plan.shelf)))


def _plan(
    workspace: Workspace, accept: Sequence[str], reject: Sequence[str], comparer: Comparer
) -> Plan:
    past, shelf = recall_past(workspace, comparer)
    waiting = {offer.id: offer for offer in past.waiting}
    for id in (*accept, *reject):
        if id not in waiting:
            raise NotFoundError(f"No proposal {id!r} is waiting.", "`memkeeper review` lists them.")
    plan = Plan(shelf, past, dropped=set(reject))
    take_up(plan, (waiting[id] for id in accept if id not in reject))
    shelf.make_room()
    return plan


def take_up(plan: Plan, offers: Iterable[Offer]) -> None:
    """Do what was proposed, oldest first, as far as the entries that it names are in force."""
    shelf = plan.shelf
    for offer in sorted(offers, key=lambda offer: offer.marks.since or date.min):
        plan.dropped.add(offer.id)
        targets = [shelf.active[id] for id in offer.targets if id in shelf.active]
        if offer.deed == "retire":
            for entry in targets:
                has_expired = entry.marks.expires and entry.marks.expires < shelf.today
                shelf.retire(entry, "expired" if has_expired else "moved", shelf.today)
        elif offer.marks.origin == "untrusted":  # Its note was marked so since.
            continue
        elif offer.deed != "skill" and offer.id not in plan.past.entries:
            _add(plan, offer, targets)
        plan.accepted.append(offer)


def _add(plan: Plan, offer: Offer, targets: list[Entry]) -> None:
    shelf, marks = plan.shelf, offer.marks._replace(hash="")
    # The owner has vouched for it, so it is the last to leave tonight.
    entry = Entry(offer.id, offer.text, marks, plan.home_of(offer.kind), offer.kind, worth=2)
    if later := shelf.overtaken_by(entry):
        shelf.retire(plan.install(entry), "superseded", later.marks.since or shelf.today, later.id)
        return
    related = shelf.related(entry.claim, marks)
    outdated = (old for old, relation in related if relation == "replaces" and old.may_leave)
    plan.install(entry, [*targets, *(old for old in outdated if old not in targets)])


def stage_skills(change: Change, plan: Plan) -> None:
    """A proposal holds only a skill's name, so its steps are found again in the notes."""
    wanted = [offer for offer in plan.accepted if offer.deed == "skill"]
    skills = find_skills(list(change.workspace.records("note"))) if wanted else []
    for offer in wanted:
        cited = {source.fingerprint for source in offer.marks.sources}
        found = [skill for skill in skills if skill.id == offer.id] or [
            skill for skill in skills if cited & {source.fingerprint for source in skill.sources}
        ]
        try:
            if not found:
                raise NotFoundError("Its steps are no longer in the notes.")
            stage_skill(change, found[0])
        except MemkeeperError as error:  # One skill must not cost the whole night.
            change.workspace.notify(f"Proposal {offer.id} was dropped. {error}")
