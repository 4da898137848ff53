"""Find people, and settle who an outside entry is. Everything that names a person comes through here."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from grader.course.model import Assignment, ConflictError, Identity, IdentityQuestion, Person
from grader.course.model.directory import Match
from grader.course.model.lateness import is_later
from grader.course.model.matching import namesakes
from grader.course.model.precedence import NO_ORDER
from grader.course.services import assignments, variants
from grader.course.store import Record, hand_ins, people
from grader.course.store.decisions import log
from grader.course.store.people import by_key as by_key
from grader.course.store.people import questions as questions
from grader.errors import UserError

person = people.get


def students(record: Record) -> list[Person]:
    return people.with_roles(record, "student")


def staff(record: Record) -> list[Person]:
    return people.with_roles(record, "instructor", "ta")


def settle(record: Record, identity: Identity, match: Match) -> Person:
    """Store what `Directory.match` found."""
    if match.mistaken:
        people.drop_ids(record, match.mistaken, identity.ids[:1])
    found = match.person or people.add(record, identity.key, identity.name, identity.email)
    name = identity.name if identity.has_name and not found.has_name else found.name
    people.update(record, found := replace(found, name=name, lms_id=found.lms_id or identity.shown_id))
    people.add_ids(record, found, [*identity.stored_ids, *([identity.entry_id] if match.suspects else [])])
    for suspect in match.suspects:
        people.ask(record, found, suspect, match.reason)
    return found


def answer(record: Record, question_id: int, same: bool, *, who: str, replacing: bool = False) -> None:
    """Say whether the two are one person. If so they become one, with the hand-ins and marks of both.

    `replacing` is for when staff say next which hand-in counts.
    """
    with record.transaction():
        question = next((one for one in questions(record) if one.id == question_id), None)
        if question is None:
            raise ConflictError("That question has already been answered.")
        people.close_question(record, question, same)
        action = "said that these are one person" if same else "said that these are two people"
        log(record, who, action, about=[question.newcomer.id, question.known.id])
        if same:
            _merge(record, *_in_order(record, question), who, replacing)
            variants.reconsider(record)


def ask_about_namesakes(record: Record, entries: Sequence[Identity], found: Sequence[Person]) -> None:
    """Ask whether two plain files of one name are one person's, as when a folder `late` holds a second try."""
    for first, second in namesakes(entries):
        if found[first] != found[second]:
            people.add_ids(record, found[second], [entries[second].entry_id])
            people.ask(record, found[second], found[first], "Their files have the same name.")


def join_namesakes(record: Record, entries: Sequence[Identity], *, who: str) -> None:
    """Answer the question that an earlier run raised about each of these plain files: it is the same person."""
    directory, every = people.directory(record), questions(record)
    given = [directory.match(entry).person for entry in entries if entry.place]
    for newcomer in given:
        own = [one for one in every if one.newcomer == newcomer and one.known not in given and not one.known.removed]
        if len(own) == 1 and own[0] in questions(record):
            answer(record, own[0].id, True, who=who, replacing=True)


def unrivalled(every: Sequence[IdentityQuestion]) -> list[IdentityQuestion]:
    """The questions whose two people are in no other, which can be answered together."""
    counts = Counter(person for one in every for person in (one.newcomer, one.known))
    return [one for one in every if counts[one.newcomer] == counts[one.known] == 1]


def answer_all(record: Record, question_ids: Collection[int], same: bool, *, who: str) -> None:
    with record.transaction():
        chosen = [one for one in questions(record) if one.id in question_ids]
        if same and unrivalled(chosen) != chosen:
            raise UserError("Someone is in more than one question. Answer those one by one first.")
        for question_id in question_ids:
            answer(record, question_id, same, who=who)


def _in_order(record: Record, question: IdentityQuestion) -> tuple[Person, Person]:
    """Who goes, and who stays: the one who has a link, or else who came first."""
    linked, new, known = people.links(record), question.newcomer, question.known
    return (known, new) if known.removed or (new.id in linked and known.id not in linked) else (new, known)


def _merge(record: Record, goes: Person, stays: Person, who: str, replacing: bool) -> None:
    for assignment in assignments.every(record):
        groups = [people.group_of(record, assignment.name, one) for one in (goes, stays)]
        if any(groups) and not all(groups):  # Had we known who sent it, the work would have been their group's.
            [group] = filter(None, groups)
            _join_work(record, assignment, stays if groups[0] else goes, group.author, replacing)
        else:
            _join_work(record, assignment, goes, stays, replacing)
        extensions = assignment.policy.extensions
        if goes.id in extensions and stays.id not in extensions:
            policy = assignment.policy.model_copy(update={"extensions": extensions | {stays.id: extensions[goes.id]}})
            assignments.update(record, assignment.name, policy=policy)
    people.transfer(record, goes, stays)
    people.update(record, replace(goes, removed=True))
    # A roster's row, which has an address, spells the name best.
    name = goes.name if goes.has_name and (not stays.has_name or (goes.email and not stays.email)) else stays.name
    people.update(
        record, replace(stays, name=name, email=stays.email or goes.email, lms_id=stays.lms_id or goes.lms_id)
    )
    assignments.match_extensions(record, who=who)


def _join_work(record: Record, assignment: Assignment, author: Person, to: Person, replacing: bool) -> None:
    """Give one author's hand-ins to another. The later of the two that counted goes on counting."""
    both = [one for p in (author, to) for one in hand_ins.of_author(record, assignment.name, p.id) if one.counts]
    if len(both) == 2:
        old, new = sorted(both, key=lambda one: one.id)
        later = is_later(new.receipt, old.receipt, assignments.course(record), assignment.policy)
        loses, counts = (new, old) if later is False else (old, new)
        hand_ins.count_none(record, assignment.name, loses.author)
        unsure = later is None and new.job.work != old.job.work and not replacing
        hand_ins.count(record, counts, NO_ORDER if unsure else "")
    hand_ins.give(record, assignment.name, author, to)
