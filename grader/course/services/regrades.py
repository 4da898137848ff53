"""Let a student ask for a second look at one answer, and staff reply."""

from datetime import UTC, datetime

from grader.course.model import ConflictError, HandIn, Person, RegradeRequest
from grader.course.services import intake, marking, publishing
from grader.course.services.grades import Grades
from grader.course.store import Record, hand_ins
from grader.course.store.decisions import log
from grader.errors import UserError

MESSAGE_CHARS = 3_000


def requests(
    record: Record, name: str | None = None, student: Person | None = None, open_only: bool = False
) -> list[RegradeRequest]:
    """Oldest first."""
    return hand_ins.requests(record, assignment=name, student=student and student.id, reply="" if open_only else None)


def get(record: Record, request_id: int) -> RegradeRequest | None:
    return next(iter(hand_ins.requests(record, id=request_id)), None)


def counting(record: Record, student: Person, hand_in: HandIn) -> HandIn | None:
    """This hand-in or a mended copy of it, if one of them counts for the student."""
    own = intake.hand_ins(record, hand_in.job.assignment, student)
    return next((one for one in own if one.counts and one.original == hand_in.original), None)


def ask(record: Record, student: Person, hand_in: HandIn, question: str, answer: str, message: str) -> RegradeRequest:
    name, message = hand_in.job.assignment, _checked(message, "Say why you think that the mark is wrong.")
    with record.transaction():
        if not (now := counting(record, student, hand_in)) or now.id != hand_in.id:
            raise UserError("You can ask only about your hand-in that counts.")
        asked, grade = marking.answer_of(record, hand_in, question, answer), Grades(record, name).of(student).grade
        if grade is None or grade.is_open(asked):
            raise UserError("That answer has no mark yet. A person will look at it.")
        for other in requests(record, name, open_only=True):
            if (other.hand_in, other.question, other.answer) == (hand_in.id, question, answer):
                if (other.student.id, other.message) == (student.id, message):
                    return other
                raise UserError("A request about this answer is already waiting for a reply.")
        log(record, student.key, "asked for a regrade", name, [student.id], f"{question}.{answer}", after=message)
        added = hand_ins.add_request(record, hand_in.id, student.id, question, answer, message, datetime.now(UTC))
        return hand_ins.requests(record, id=added)[0]


def reply(record: Record, request_id: int, text: str, *, who: str, score: float | None = None, seen: int = 0) -> None:
    """Answer a request. A `score` is an override, which is published with the reply; `seen` is that override's."""
    text = _checked(text, "Write a reply. The student will see it.")
    with record.transaction():
        request = get(record, request_id)
        if request is None or (hand_in := hand_ins.get(record, request.hand_in)) is None:
            raise UserError("There is no such request.")
        if (request.reply, request.replied_by) == (text, who):
            return
        if request.reply:
            raise ConflictError(f"{request.replied_by} has already replied to this request.")
        if score is not None:
            if (hand_in := counting(record, request.student, hand_in)) is None:
                raise ConflictError("That hand-in no longer counts for the student, so it takes no new mark.")
            marking.override(record, hand_in, request.question, request.answer, score, text, who=who, seen=seen)
            publishing.publish_override(record, hand_in, request.question, request.answer, who=who)
        hand_ins.add_reply(record, request_id, text, who, datetime.now(UTC))
        label = f"{request.question}.{request.answer}"
        log(record, who, "replied to a regrade request", request.assignment, [request.student.id], label, after=text)


def _checked(text: str, if_empty: str) -> str:
    if not text.strip():
        raise UserError(if_empty)
    if len(text) > MESSAGE_CHARS:
        raise UserError(f"That is {len(text):,} characters; the limit is {MESSAGE_CHARS:,}.")
    return text.strip()
