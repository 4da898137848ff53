"""Pack an assignment's reports for an LMS, each under the name by which the LMS knows the hand-in."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from grader.course.model import Person, Standing
from grader.course.services import files, intake
from grader.course.services.grades import Grades
from grader.lms import Report, moodle_number, pack_feedback
from grader.lms.sheets import Row


def path_of(grades: Grades, lms: str) -> Path:
    return files.folder_of(grades) / f"{lms}-feedback.zip"


def pack(grades: Grades, standings: Sequence[Standing], lms: str, rows: Mapping[Row, Person | None]) -> list[str]:
    """`rows` are all of the grade sheet's, with whose grade each got. Returns whose reports staff must hand back."""
    origins = {one.student: _origin(grades, one, lms) for one in standings}
    withheld = _misread(standings, origins, rows) if lms == "moodle" else []
    pack_feedback(lms, _reports(grades, standings, origins | dict.fromkeys(withheld, "")), path_of(grades, lms))
    return [one.key for one in withheld]


def _origin(grades: Grades, standing: Standing, lms: str) -> str:
    """The LMS takes feedback under the name that it gave, even if a hand-in on the server counts."""
    own = [standing.hand_in, *reversed(intake.hand_ins(grades.record, grades.name, standing.student))]
    return next((one.receipt.origin for one in own if one and one.receipt.lms == lms), "")


def _misread(
    standings: Sequence[Standing], origins: Mapping[Person, str], rows: Mapping[Row, Person | None]
) -> list[Person]:
    """Whose report Moodle could give to an outsider: some versions read a group's number as a participant's."""
    if not rows:
        return [one.student for one in standings if one.group and origins[one.student]]
    if not any(row.group for row in rows):
        return []
    due = {row.lms_id: origins[student] if student else "" for row, student in rows.items()}
    return [student for student, origin in origins.items() if due.get(moodle_number(origin), origin) != origin]


def _reports(grades: Grades, standings: Sequence[Standing], origins: Mapping[Person, str]) -> Iterator[Report]:
    """A group has one."""
    for one in {origins[one.student] or one.student: one for one in standings}.values():
        yield Report(one.student.key, origins[one.student], files.report(grades, one).encode())
