"""The class at a glance, tallied one result at a time."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.report.pages import render_page
from grader.report.text import clip
from grader.report.totals import Total
from grader.report.verdicts import Status, answer_title, is_waiting, loses_points, pending_total, standing
from grader.results import AnswerResult, Hold, QuestionResult, Result

BANDS = 10
_QUOTED_CHARS = 400


@dataclass(frozen=True, slots=True)
class _Student:
    id: str
    name: str
    link: str
    state: str
    """Why they have no marks, if so."""
    held: bool = False
    total: float = 0
    score: float = 0
    """Of the required questions, before any bonus or deduction."""
    max_score: float = 0
    bonus: float = 0
    pending: float = 0
    lost_in: str = ""
    remarks: tuple[str, ...] = ()

    @property
    def readable(self) -> bool:
        return not self.state

    @property
    def order(self) -> tuple[list[str], str]:
        """By name, with s2 before s10."""
        return [
            part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", self.name.casefold())
        ], self.id


@dataclass
class _QuestionTally:
    title: str
    optional: bool
    points: dict[str, float] = field(default_factory=dict)
    scores: dict[str, list[float]] = field(default_factory=dict)
    """Each answer's marks, without those that a person has yet to give."""
    pending: int = 0
    standings: Counter[Status] = field(default_factory=Counter)

    def add(self, question: QuestionResult) -> None:
        so_far = standing(question)
        self.standings["pending" if so_far == "correct" and any(map(is_waiting, question.answers)) else so_far] += 1
        self.pending += sum(map(is_waiting, question.answers))
        for answer in question.answers:
            if not is_waiting(answer):
                self.points[answer.name] = answer.max_score
                self.scores.setdefault(answer.name, []).append(answer.score)

    @property
    def mean(self) -> float:
        return sum(map(statistics.fmean, self.scores.values()))


@dataclass(slots=True)
class _Group:
    """The students of whom one thing is true."""

    question: str
    answer: str
    text: str = ""
    students: list[_Student] = field(default_factory=list)
    mistake: str = ""


_Groups = dict[tuple[str, str, str], _Group]


class Overview:
    """Gathers a class's results into one page. It keeps a row for each student, never the result."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._students: list[_Student] = []
        self._questions: dict[str, _QuestionTally] = {}
        self._hand_ins: _Groups = {}
        self._reviews: _Groups = {}
        self._held: dict[str, dict[_Student, Hold]] = {}
        self._unmarked = 0
        self._mistakes: _Groups = {}
        self._unexplained: _Groups = {}

    def add(
        self,
        result: Result,
        link: str,
        *,
        name: str = "",
        total: Total | None = None,
        remarks: Sequence[str] = (),
        doubts: Sequence[str] = (),
    ) -> None:
        """Count a result. `link` is the URL of its report, if it has one, and `total` its grade.

        `doubts` are reasons to look at the hand-in as a whole.
        """
        student = _Student(
            id=result.student,
            name=name or result.student,
            link=link,
            state="" if result.status == "graded" else "Not graded",
            held=any(answer.held for _, answer in result.answers()),
            total=total.points if total else result.score,
            score=result.score,
            max_score=result.max_score,
            bonus=total.bonus if total else result.bonus,
            pending=pending_total(result),
            lost_in=" ".join(q.id for q in result.questions if not q.optional and any(map(loses_points, q.answers))),
            remarks=tuple(remarks),
        )
        self._students.append(student)
        whole = [("The hand-in as a whole", doubt) for doubt in doubts]
        for heading, reason in whole if student.readable else [*whole, ("Not graded", result.problem)]:
            text = clip(reason, _QUOTED_CHARS)
            self._hand_ins.setdefault(("", heading, text), _Group("", heading, text)).students.append(student)
        if not student.readable:
            return
        for question in result.questions:
            self._questions.setdefault(question.id, _QuestionTally(question.title, question.optional)).add(question)
            self._group_reviews(student, question)
        for question, answer in result.answers():
            self._unmarked += answer.verdict == "pending"
            if answer.held:
                self._held.setdefault(answer.held.key, {}).setdefault(student, answer.held)
            else:
                self._group(student, question, answer)

    def add_ungraded(self, student: str, name: str, state: str) -> None:
        """List someone who has no result, with a `state` such as "Not handed in". That alone needs nobody's look."""
        self._students.append(_Student(student, name or student, "", state))

    def render(self) -> str:
        graded = [student for student in self._students if student.readable]
        max_score = max((student.max_score for student in self._students), default=0)
        # Unmarked points are not zeros, so until all are marked the class is measured on the others.
        so_far = any(student.pending for student in graded)
        marks = [
            (each.score, marked) if so_far else (each.total, marked)
            for each in graded
            if (marked := each.max_score - each.pending) > 1e-9
        ]
        shares = [points / marked for points, marked in marks]
        totals = [100 * share for share in shares] if so_far else [points for points, _ in marks]
        bands = Counter(map(_band, shares))
        held = [
            sorted(self._held[key].items(), key=lambda pair: pair[0].order)
            for key in sorted(self._held, key=lambda key: (-len(self._held[key]), key))
        ]
        reviews = self._largest_first(self._reviews)
        hand_ins = self._largest_first(self._hand_ins)
        names = Counter(student.name for student in self._students)
        return render_page(
            "overview.html",
            title=self._title,
            students=sorted(self._students, key=lambda student: student.order),
            shared_names={name for name, count in names.items() if count > 1},
            graded=len(graded),
            max_score=max_score,
            so_far=so_far,
            measured=len(totals),
            held=held,
            mean=statistics.fmean(totals) if totals else 0,
            median=statistics.median(totals) if totals else 0,
            bands=[bands[band] for band in range(BANDS)],
            questions=self._questions,
            pending=self._unmarked,
            hand_ins=hand_ins,
            reviews=reviews,
            flagged={student for group in (*hand_ins, *reviews) for student in group.students}.union(
                *self._held.values()
            ),
            mistakes=self._largest_first(self._mistakes),
            shared=[group for group in self._largest_first(self._unexplained) if len(group.students) > 1],
        )

    def _group_reviews(self, student: _Student, question: QuestionResult) -> None:
        """A question's answers that are in doubt for one reason need one look."""
        doubted = [answer for answer in question.answers if answer.review and not answer.held]
        for review in dict.fromkeys(answer.review for answer in doubted):
            titles = ", ".join(answer_title(answer) for answer in doubted if answer.review == review)
            key = question.id, titles, clip(review, _QUOTED_CHARS)
            self._reviews.setdefault(key, _Group(*key)).students.append(student)

    def _group(self, student: _Student, question: QuestionResult, answer: AnswerResult) -> None:
        def join(groups: _Groups, key: str, text: str) -> None:
            group = groups.setdefault((question.id, answer.name, key), _Group(question.id, answer_title(answer), text))
            # The page must not depend on the order in which results arrive.
            group.text = min(group.text or text, text or group.text)
            group.students.append(student)
            group.mistake = (answer.mistake or "").replace("_", " ")

        if answer.mistake:
            join(self._mistakes, answer.mistake, answer.hint)
        elif answer.verdict == "incorrect" and answer.fingerprint:
            join(self._unexplained, answer.fingerprint, clip(answer.message, _QUOTED_CHARS))

    @staticmethod
    def _largest_first(groups: _Groups) -> list[_Group]:
        for group in groups.values():
            group.students.sort(key=lambda student: student.order)
        return [groups[key] for key in sorted(groups, key=lambda key: (-len(groups[key].students), key))]


def _band(share: float) -> int:
    """Which tenth of the maximum a total lies in. Full marks belong to the last."""
    return max(0, min(BANDS - 1, int(round(share * BANDS, 6))))
