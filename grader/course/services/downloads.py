"""Put an LMS's download, or plain files, into the record: each hand-in with its author, and the latest counting."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from grader import lms
from grader.course.model import Identity, OutsideId, Person, Receipt, precedence
from grader.course.model.lateness import is_later
from grader.course.model.matching import GroupNames, match_download
from grader.course.model.people import lms_ids
from grader.course.model.precedence import NEW, Arrival, Ruling
from grader.course.services import assignments, identity, variants
from grader.course.store import Record, hand_ins, people
from grader.course.store.decisions import log
from grader.course.store.hand_ins import Work, digest_of
from grader.notebooks import landmarks
from grader.text import listed

_PER_COMMIT = 50
GONE = "No longer among these files, but still in the record"
_REMOVED = "Left out, as the work of someone who was removed"
_NEWCOMERS = "Not in the course before, so added as a student"
SECTIONS = "Read as sections, each with several students"
APART = "Kept apart from someone who may be the same person"


def take_in(
    record: Record,
    name: str,
    paths: Sequence[Path],
    *,
    replace: bool = False,
    trust_names: bool = False,
    sections: lms.Sections | None = None,
    who: str,
) -> tuple[list[Person], dict[str, str]]:
    """Store what is new in these notebooks, folders and archives. Returns whose they are, and notices by kind.

    With `replace` they count, whatever the record holds. With `trust_names`, a plain file's name says whose it is.
    """
    assignment = assignments.get(record, name)
    hints = landmarks(assignment.outline)
    outcomes: defaultdict[str, list[str]] = defaultdict(list)
    students = {one.id for one in identity.students(record)}
    known = {one.id for one in hand_ins.of_assignment(record, name)}
    with lms.find_hand_ins(
        paths, assignment=name, hints=hints, exclude=[record.folder], sections=sections
    ) as everything:
        found = _without_removed(record, name, everything, outcomes[_REMOVED])
        with record.transaction():
            senders = _senders(record, name, found, trust_names, who)
            variants.reconsider(record)
        owners = variants.Owners(record, name)
        group_of = {member.id: group.author for group in people.groups(record, name) for member in group.members}
        for start in range(0, len(found), _PER_COMMIT):
            with record.transaction():
                for one, sender in zip(found[start : start + _PER_COMMIT], senders[start:], strict=False):
                    author = group_of.get(sender.id, sender)
                    outcomes[_store(record, name, author, sender, one, replace, owners)].append(author.key)
    assignments.match_extensions(record, who=who)
    if new := [one.author for one in hand_ins.of_assignment(record, name) if one.id not in known]:
        log(record, who, "took in hand-ins", name, dict.fromkeys(new))
    outcomes[SECTIONS] = [one.section for one in found if one.section]
    outcomes[GONE] = _gone(record, name, found, paths)
    outcomes[APART] = [one.newcomer.key for one in identity.questions(record) if one.newcomer in senders]
    newcomers = (one.key for one in senders if one.role == "student" and one.id not in students)
    outcomes[_NEWCOMERS] = [key for key in newcomers if students and key not in outcomes[APART]]
    notices = {what: f"{what}: {listed(dict.fromkeys(keys), 20)}." for what, keys in outcomes.items() if what and keys}
    return senders, notices


def _work(found: lms.HandIn) -> Work:
    return found.problem or found.load()


def _identity(found: lms.HandIn, assignment: str) -> Identity:
    if not found.lms:
        ids = OutsideId("file", found.place), OutsideId("file name", found.name)
        return Identity(found.student, found.student, ids)
    number = found.identity.partition(":")[2].partition(" (")[0]
    return Identity(found.student, found.name, lms_ids(found.lms, number, found.lms_id, assignment))


def _without_removed(record: Record, name: str, found: list[lms.HandIn], left_out: list[str]) -> list[lms.HandIn]:
    """An old download must not give a removed student's work to whoever has their id now."""
    removed, theirs = people.removed(record), defaultdict(set)
    for one in hand_ins.of_assignment(record, name):
        if {one.author, one.sender} & removed:
            theirs[Path(one.receipt.origin).name].add(one.job.work)
    stale = [one for one in found if (works := theirs[Path(one.origin).name]) and digest_of(_work(one)) in works]
    left_out += [one.student for one in stale]
    return [one for one in found if one not in stale]


def _senders(record: Record, name: str, found: list[lms.HandIn], trust_names: bool, who: str) -> list[Person]:
    """Who handed each in: a group if it bears a group's name, and otherwise a student."""
    entries, earlier = [_identity(one, name) for one in found], defaultdict(list)
    if trust_names:
        identity.join_namesakes(record, entries, who=who)
    for stored in hand_ins.of_assignment(record, name):
        earlier[stored.sender].append(stored)
    directory = people.directory(record)
    matches = match_download(directory, entries, earlier, lambda at: digest_of(_work(found[at])), trust_names)
    authors = {group.author.name: group.author for group in people.groups(record, name)}
    teams, senders = GroupNames(authors), []
    for one, entry, match in zip(found, entries, matches, strict=True):
        called = [] if match.person else teams.called(one.name)
        senders.append(authors[called[0]] if len(called) == 1 else identity.settle(record, entry, match))
    identity.ask_about_namesakes(record, entries, senders)
    return senders


def _store(
    record: Record, name: str, author: Person, sender: Person, found: lms.HandIn, force: bool, owners: variants.Owners
) -> str:
    """Returns what staff should be told, if anything."""
    work, fields = _work(found), Receipt.model_fields.keys() - {"source", "days_late"}
    receipt = Receipt(source="lms", **{field: getattr(found, field) for field in fields})
    new, own = Arrival(digest_of(work), receipt, found.problem, sender.id), hand_ins.of_author(record, name, author.id)
    counting = next((one for one in own if one.counts), None)
    add = partial(hand_ins.add, record, name, author, receipt=receipt, sender=sender.id)
    if counting is None:
        add(work, variant=owners.variant(author, work))
        return ""
    digest = next(one.job.work for one in own if one.id == counting.original)
    current = Arrival(digest, counting.receipt, hand_ins.problem(record, digest), counting.sender)
    if precedence.is_same(new, current) and not (force and counting.mending):
        return ""
    later = is_later(receipt, current.receipt, assignments.course(record), assignments.get(record, name).policy)
    earlier = [one for one in own if not one.mending]
    ruling = Ruling(True, True, NEW) if force else precedence.rule(new, current, later, earlier)
    if ruling.stored:
        added = add(work, variant=owners.variant(author, work), counts=ruling.counts, caution=ruling.caution)
        if ruling.counts and counting.mending and new.work == current.work and not force:
            mending = counting.mending.model_copy(update={"original": added.id})
            add(hand_ins.work(record, counting.job.work), variant=counting.job.variant, mending=mending)
    return ruling.notice


def _gone(record: Record, name: str, found: list[lms.HandIn], paths: Sequence[Path]) -> list[str]:
    """Whose plain hand-in was in one of these folders or zips, but has been renamed or removed."""
    given, present, everyone = {path.resolve() for path in paths}, {one.place for one in found}, people.everyone(record)
    stored = hand_ins.of_assignment(record, name)
    here = {one.author for one in stored if one.receipt.place in present}
    return [
        everyone[one.author].key
        for one in stored
        if one.counts and one.author not in here and not everyone[one.author].removed
        if one.receipt.place and given & {Path(one.receipt.place), *Path(one.receipt.place).parents}
    ]
