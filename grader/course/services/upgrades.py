"""Replace a result after a regrade, keeping people's marks, and list the grades that move.

A regrade that staff caused, by changing the assignment, takes effect at once. One that a new grader caused takes effect
only where it moves no mark; the rest waits until staff have seen the list and agreed.
"""

from dataclasses import dataclass, replace

from grader.course.model import ConflictError, Grade, Job, Person, Scores, Version
from grader.course.model.hand_ins import digest_of
from grader.course.services import assignments
from grader.course.services.grades import Grades
from grader.course.store import Record, hand_ins, results
from grader.course.store.assignments import lines_of, wordings
from grader.course.store.decisions import MARKS, OVERRIDES, log
from grader.results import AnswerResult, Result
from grader.text import token_of


@dataclass(frozen=True)
class Move:
    student: Person
    before: float
    after: float
    answers: dict[str, tuple[float, float]]
    """The old and new score of each answer that moved, by a name such as "l.C"."""
    opened: tuple[str, ...] = ()
    """The answers that go back to a person."""

    def __str__(self) -> str:
        moved = [f"{name} {old:g} -> {new:g}" for name, (old, new) in self.answers.items()]
        details = ", ".join([*moved, *(f"{name} goes to a person" for name in self.opened)]) or "the maximum changes"
        return f"{self.student.key}: {self.before:g} -> {self.after:g} ({details})"


@dataclass(frozen=True)
class Upgrade:
    moves: list[Move]
    token: str
    """Pass it to `accept`."""


def pending(record: Record, name: str) -> Upgrade:
    """The grades that a new grader would move."""
    moves = _moves(record, name, _proposed(record, name), "proposed")
    return Upgrade(moves, token_of(name, moves))


def is_waiting(record: Record, name: str) -> bool:
    """Whether a hand-in that counts has a new grader's result waiting. This is much quicker than `pending`."""
    return any(one.counts for job in _proposed(record, name) for one in hand_ins.of_job(record, job))


def accept(record: Record, name: str, token: str, *, who: str) -> None:
    with record.transaction():
        if (upgrade := pending(record, name)).token != token and upgrade.moves:
            raise ConflictError("The list has changed since you saw it. Nothing was moved; read it again.")
        for move in upgrade.moves:
            values = f"{move.before:g}", f"{move.after:g}"
            log(record, who, "accepted the new grader's marks", name, [move.student.id], "", *values)
        for job in _proposed(record, name):
            new = results.result(record, job, state="proposed")
            assert new
            _adopt(record, job, assignments.get(record, name).version, new)


def take_moves(record: Record, name: str) -> list[Move] | None:
    """The grades that regrades have moved since the last call, or None if there was no regrade."""
    with record.transaction():
        jobs = set(results.jobs(record, name, "replaced")) - set(hand_ins.queue(record, name))
        moves = _moves(record, name, jobs, "replaced")
        for job in jobs:
            results.delete(record, job, "replaced")
    return moves if jobs else None


def regrade(record: Record, job: Job, version: Version, new: Result) -> None:
    """Store a new result for work that has one. Call it in a transaction."""
    old, stored = results.result(record, job), results.version(record, job)
    assert old
    assert stored
    _keep_written_marks(record, job, old, new)
    grades, scores = Grades(record, job.assignment), _as_marked(job, old, new)
    counting = (grades.of_hand_in(one) for one in hand_ins.of_job(record, job) if one.counts)
    if stored.grader == version.grader:
        results.set_aside(record, job)
    elif any(one.grade and _move(one.student, one.grade, grades.regraded(one, scores)) for one in counting):
        results.save(record, job, "proposed", version, new, scores)
        return
    _adopt(record, job, version, new)


def _proposed(record: Record, name: str) -> set[Job]:
    version = assignments.get(record, name).version
    return {job for job, its in results.jobs(record, name, "proposed").items() if its == version}


def _adopt(record: Record, job: Job, version: Version, new: Result) -> None:
    """An override follows its answer to the new digest, unless the regrade found another answer there."""
    old = results.result(record, job, whole=False)
    assert old
    same, before, digests = _same_answers(old, new), _digests(old, job), _digests(new, job)
    for author in {one.author for one in hand_ins.of_job(record, job)}:
        for key, decision in OVERRIDES.of_author(record, job.assignment, author).items():
            was = before.get(key[1:])
            value, published = (
                one._replace(digest=digests[key[1:]], work=job.work)
                if one and key[1:] in same and (one.work == job.work or (was and one.digest == was))
                else one
                for one in (decision.value, decision.published)
            )
            OVERRIDES.put(record, job.assignment, key, replace(decision, value=value, published=published))
    results.save(record, job, "current", version, new)
    results.delete(record, job, "proposed")


def _as_marked(job: Job, old: Result, new: Result) -> Scores:
    """The new scores under the old digests, so that the overrides which `_adopt` would carry over count already."""
    scores, same, before = Scores.of(new, job.work), _same_answers(old, new), _digests(old, job)
    answers = (one._replace(digest=before[one[:2]]) if one[:2] in same else one for one in scores.answers)
    return scores._replace(answers=tuple(answers))


def _same_answers(old: Result, new: Result) -> set[tuple[str, str]]:
    found = {(question.id, answer.name): _found(answer) for question, answer in old.answers()}
    return {(q.id, answer.name) for q, answer in new.answers() if found.get((q.id, answer.name)) == _found(answer)}


def _found(answer: AnswerResult) -> tuple[str, float | None]:
    return answer.fingerprint, answer.held.earned if answer.held else None


def _digests(result: Result, job: Job) -> dict[tuple[str, str], str]:
    return {(question.id, one.name): digest_of(one, job.work) for question, one in result.answers()}


def _keep_written_marks(record: Record, job: Job, old: Result, new: Result) -> None:
    """The same text keeps its mark. Once a prompt is reworded, its old words must not pass for the student's own."""
    name, ours = job.assignment, wordings(record, job.assignment)
    earlier = {question.id: answer for question, answer in old.answers() if answer.kind == "text"}
    for question in new.questions:
        for index, after in enumerate(question.answers):
            if after.kind != "text" or (before := earlier.get(question.id)) is None:
                continue
            was, now = lines_of(before.text), lines_of(after.text)
            old_digest, new_digest = digest_of(before, job.work), digest_of(after, job.work)
            mark = MARKS.get(record, name, (0, question.id, old_digest))
            if was != now and (now - was or was - now) <= ours:
                question.answers[index] = before.model_copy(update={"max_score": after.max_score})
            elif old_digest == new_digest or not (mark.value or mark.published):
                continue
            elif was != now:
                after.review = "A regrade found other text here than the one that was marked."
            elif not (there := MARKS.get(record, name, (0, question.id, new_digest))).version:
                MARKS.put(record, name, (0, question.id, new_digest), mark)
            elif (there.value, there.published) != (mark.value, mark.published):
                after.digest = old_digest


def _moves(record: Record, name: str, jobs: set[Job], state: results.State) -> list[Move]:
    if not jobs:
        return []
    grades, moves = Grades(record, name), []
    for one in grades.everyone():
        scores = results.scores(record, one.hand_in.job, state) if one.hand_in and one.hand_in.job in jobs else None
        if one.grade and scores:
            other = grades.regraded(one, scores)
            moves.append(_move(one.student, *((one.grade, other) if state == "proposed" else (other, one.grade))))
    return list(filter(None, moves))


def _move(student: Person, before: Grade, after: Grade) -> Move | None:
    """A mark that a person set does not move."""
    was, now = _by_answer(before), _by_answer(after)
    pairs = {name: (was.get(name, (0.0, False)), now.get(name, (0.0, False))) for name in was | now}
    moved = {name: (one[0], other[0]) for name, (one, other) in pairs.items() if one[0] != other[0]}
    opened = tuple(name for name, (one, other) in pairs.items() if other[1] and not one[1])
    if moved or opened or (before.total, before.max_score) != (after.total, after.max_score):
        return Move(student, before.total, after.total, moved, opened)
    return None


def _by_answer(grade: Grade) -> dict[str, tuple[float, bool]]:
    return {f"{one.question}.{one.name}": (grade.score_of(one), grade.is_open(one)) for one in grade.answers}
