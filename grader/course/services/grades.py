"""Put results, people's marks and the policy together: where each student stands."""

import functools
from collections.abc import Iterator

from grader.course.model import (
    Answer,
    Decision,
    Flag,
    Grade,
    Group,
    HandIn,
    Mark,
    MarkDecision,
    Override,
    OverrideDecision,
    Person,
    Points,
    RubricItem,
    Scores,
    Standing,
)
from grader.course.model.grade import calculate
from grader.course.model.lateness import extension_of, lateness
from grader.course.model.marks import StaffPoints, Unpublished
from grader.course.services import assignments
from grader.course.store import Record, hand_ins, people, results
from grader.course.store.decisions import DISMISSALS, MARKS, OVERRIDES, POINTS, Key
from grader.errors import GraderError
from grader.results import AnswerResult, Result
from grader.text import token_of

_UNMARKED: MarkDecision = Decision()


def rubric(record: Record, name: str, question: str) -> dict[str, RubricItem]:
    """A question's items by key, in the file's order."""
    items, found = {}, assignments.get(record, name).rubrics.get(question)
    for item in found.items if found else ():
        edit = POINTS.get(record, name, (0, question, item.key))
        points = item.points if edit.value is None else edit.value
        items[item.key] = RubricItem(item.key, points, item.description, edit.version)
    return items


class Grades:
    """One assignment's grades. It remembers what it reads, so use a new one for each request.

    With `draft`, marks count before they are published, which is for staff only.
    """

    def __init__(self, record: Record, name: str, draft: bool = False) -> None:
        self.record, self.name, self.draft = record, name, draft
        self.course, self.assignment = assignments.course(record), assignments.get(record, name)
        self._marks: dict[Key, MarkDecision] = {}
        self._read_questions: set[str] = set()
        self._hand_ins: dict[int, list[HandIn]] | None = None
        self._overrides: dict[int, dict[tuple[str, str], OverrideDecision]] | None = None
        self._rubrics: dict[str, dict[str, RubricItem]] = {}
        self._points: dict[tuple[str, Mark], Points | None] = {}

    def everyone(self) -> list[Standing]:
        """Every student, in the order of their ids."""
        return list(self._everyone)

    def written(self, question: str | None = None) -> Iterator[tuple[Person, HandIn, Answer]]:
        """The written answers that count and are not blank, of one question or of all."""
        for student, group in self._read_class(question):
            if (hand_in := self._counting(student, group)) and (scores := self._scores(hand_in)):
                for answer in scores.answers:
                    if answer.verdict == "pending" and question in (None, answer.question):
                        yield student, hand_in, answer

    def _read_class(self, question: str | None = None) -> list[tuple[Person, Group | None]]:
        """Read the whole class's marks and hand-ins at once, which is quicker than one by one."""
        self._marks |= MARKS.every(self.record, self.name, question)
        self._read_questions.update([question] if question else self._written_points)
        self._hand_ins, self._overrides = {}, {}
        for hand_in in hand_ins.of_assignment(self.record, self.name):
            self._hand_ins.setdefault(hand_in.author, []).append(hand_in)
        for key, decision in OVERRIDES.every(self.record, self.name).items():
            self._overrides.setdefault(key[0], {})[key[1:]] = decision
        group_of = {member.id: group for group in people.groups(self.record, self.name) for member in group.members}
        return [(student, group_of.get(student.id)) for student in people.with_roles(self.record, "student")]

    def of(self, student: Person, hand_in: HandIn | None = None) -> Standing:
        """By the given hand-in, or else by the one that counts: their group's, if that has one."""
        return self._of(student, people.group_of(self.record, self.name, student), hand_in)

    def of_hand_in(self, hand_in: HandIn) -> Standing:
        """The author's standing by this hand-in."""
        author = people.get(self.record, hand_in.author)
        assert author
        shared = (one for one in people.groups(self.record, self.name) if one.author == author)
        group = next(shared, None) if author.role == "group" else people.group_of(self.record, self.name, author)
        return self._of(author, group, hand_in)

    def regraded(self, standing: Standing, scores: Scores) -> Grade:
        """What the grade would be with other automatic marks."""
        assert standing.hand_in
        marks, _ = self._marks_on(standing.hand_in, scores, [])
        return calculate(scores, marks, standing.lateness, standing.hand_in.deduction)

    def result(self, standing: Standing, whole: bool = True) -> Result:
        """The result with people's marks written in. Only the `whole` has code, pictures and written text."""
        result = results.result(self.record, standing.hand_in.job, whole) if standing.hand_in else None
        if result is None or standing.grade is None:
            raise GraderError(f"The hand-in of {standing.student.key} has not been graded.")
        result.student, flagged = standing.student.key, {(flag.question, flag.message) for flag in standing.flags}
        for question, answer in result.answers():
            if mark := standing.grade.marks.get((question.id, answer.name)):
                _write_mark(answer, mark)
            elif answer.review and not answer.held and (question.id, answer.review) not in flagged:
                answer.review = ""
        return result

    def mark(self, question: str, digest: str) -> MarkDecision:
        if question not in self._read_questions:
            return MARKS.get(self.record, self.name, (0, question, digest))
        return self._marks.get((0, question, digest), _UNMARKED)

    def points(self, question: str, mark: Mark | None) -> Points | None:
        """What a mark is worth by the rubric as it now stands."""
        if mark and (question, mark) not in self._points:
            if question not in self._rubrics:
                self._rubrics[question] = rubric(self.record, self.name, question)
            most = self._written_points.get(question, 0)
            self._points[question, mark] = mark.points(self._rubrics[question], most)
        return self._points[question, mark] if mark else None

    def overrides(self, author: int) -> dict[tuple[str, str], OverrideDecision]:
        if self._overrides is None:
            return {key[1:]: one for key, one in OVERRIDES.of_author(self.record, self.name, author).items()}
        return self._overrides.get(author, {})

    def earlier_marks(self, hand_in: HandIn) -> dict[str, MarkDecision]:
        """By question, the latest mark on what the author wrote before this hand-in."""
        found = {}
        for other in self._own(hand_in.author) if self._any_marks else ():
            for answer in scores.answers if other.id < hand_in.id and (scores := self._scores(other)) else ():
                if answer.verdict == "pending" and (mark := self.mark(answer.question, answer.digest)).value:
                    found[answer.question] = mark
        return found

    @functools.cached_property
    def _everyone(self) -> list[Standing]:
        return [self._of(student, group, None) for student, group in self._read_class()]

    @functools.cached_property
    def _written_points(self) -> dict[str, float]:
        return self.assignment.written_points

    @functools.cached_property
    def _any_marks(self) -> bool:
        return MARKS.any(self.record, self.name)

    @functools.cached_property
    def _dismissed(self) -> set[Key]:
        return set(DISMISSALS.every(self.record, self.name))

    @functools.cached_property
    def _doubted(self) -> dict[int, Person]:
        return {question.newcomer.id: question.known for question in people.questions(self.record)}

    def _own(self, author: int) -> list[HandIn]:
        if self._hand_ins is None:
            return hand_ins.of_author(self.record, self.name, author)
        return self._hand_ins.get(author, [])

    def _counting(self, student: Person, group: Group | None) -> HandIn | None:
        authors = [group.author.id, student.id] if group else [student.id]
        return next((one for author in authors for one in self._own(author) if one.counts), None)

    def _scores(self, hand_in: HandIn) -> Scores | None:
        return None if hand_in.waiting else results.scores(self.record, hand_in.job)

    def _of(self, student: Person, group: Group | None, hand_in: HandIn | None) -> Standing:
        hand_in = hand_in or self._counting(student, group)
        if hand_in is None:
            return Standing(student, group)
        policy = self.assignment.policy
        extension = extension_of(policy, [student.id, *(group.ids if group else ())])
        late = lateness(self.course, policy, extension, hand_in.receipt)
        scores = self._scores(hand_in)
        whole = [hand_in.receipt.doubt, *(one.caution for one in self._own(hand_in.author) if one.id >= hand_in.id)]
        whole += [late.doubt if policy.penalty.percent else "", scores.problem if scores else ""]
        if known := self._doubted.get(student.id):
            whole.append(f"This may be the same person as {known}.")
        doubts = [(doubt, "", "") for doubt in dict.fromkeys(whole) if doubt]
        grade, unpublished = None, list[Unpublished]()
        if scores:
            marks, unpublished = self._marks_on(hand_in, scores, doubts)
            grade = calculate(scores, marks, late, hand_in.deduction)
        flags = (_flag(hand_in, *doubt) for doubt in doubts)
        kept = tuple(flag for flag in flags if (hand_in.author, "", flag.key) not in self._dismissed)
        return Standing(student, group, hand_in, grade, late, kept, tuple(unpublished))

    def _marks_on(
        self, hand_in: HandIn, scores: Scores, doubts: list[tuple[str, str, str]]
    ) -> tuple[dict[tuple[str, str], Points], list[Unpublished]]:
        """People's marks that count here, and those that differ from what is published. It adds to `doubts`."""
        marks, unpublished, overrides, earlier = {}, [], self.overrides(hand_in.author), None
        for answer in scores.answers:
            if not (overrides or answer.review or answer.verdict == "pending"):
                continue
            key, doubt = (answer.question, answer.name), ""
            draft = public = own = shown = None
            if answer.verdict == "pending":
                mark = self.mark(answer.question, answer.digest)
                draft, public = self.points(answer.question, mark.value), mark.published
                if mark.value and not draft:
                    doubt = "Its mark used an item that has left the rubric."
                elif not mark.version:
                    earlier = self.earlier_marks(hand_in) if earlier is None else earlier
                    if answer.question in earlier:
                        doubt = f"The answer has changed since {earlier[answer.question].who} marked it."
            if override := overrides.get(key):
                own, shown = (holding(one, hand_in, answer) for one in (override.value, override.published))
                doubt = _doubt_of(override, hand_in, answer) or ("" if own else doubt)
            if (own or draft) != (shown or public):
                unpublished.append(Unpublished(answer, StaffPoints(public, shown), StaffPoints(draft, own)))
            if counted := (own or draft) if self.draft else (shown or public):
                marks[key] = counted
            elif answer.review and not answer.held:
                doubts.append((answer.review, *key))
            if doubt:
                doubts.append((doubt, *key))
        return marks, unpublished


def holding(override: Override | None, hand_in: HandIn, answer: Answer) -> Points | None:
    """An override's points, if it holds for this answer."""
    return override.points if override and override.holds(hand_in.job.work, answer) else None


def _doubt_of(decision: OverrideDecision, hand_in: HandIn, answer: Answer) -> str:
    if (override := decision.value) is None or override.settles:
        return ""
    if not override.holds(hand_in.job.work, answer):
        cause = "The answer has changed" if override.digest else "A new hand-in has come"
        return f"{cause} since it was overridden to {override.score:g}, so that no longer holds."
    if (override.digest, override.max_score) != (answer.digest, answer.max_score):
        return f"The question or the grader has changed since the override to {override.score:g}. That still holds."
    return ""


def _flag(hand_in: HandIn, message: str, question: str, answer: str) -> Flag:
    return Flag(token_of(hand_in.job.work, question, answer, message)[:16], message, question, answer)


def _write_mark(answer: AnswerResult, mark: Points) -> None:
    answer.score, answer.comment = min(mark.score, answer.max_score), mark.comment
    if answer.review or answer.held:
        answer.review, answer.held = "", None
    if answer.kind == "text":
        answer.verdict = "marked"
    elif answer.score < answer.max_score:
        answer.verdict = "partial" if answer.score else "incorrect"
    else:
        answer.verdict, answer.mistake, answer.call, answer.fault = "correct", None, None, None
        answer.hint = answer.check = answer.message = ""
