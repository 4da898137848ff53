"""Write the reports, `grades.csv` and `index.html` from the record. Any of them can be deleted and written again."""

import functools
import hashlib
import json
import weakref
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from grader import holds
from grader import report as pages
from grader.course.model import Person, Standing
from grader.course.services import gradebook
from grader.course.services.grades import Grades
from grader.course.store import FILE_NAME, Record, assignments, people, results
from grader.errors import GraderError
from grader.lms.table import FOR_EXCEL, write_table
from grader.results import Result

REPORT, RESULT, GRADES, COURSE_GRADES = "report.html", "result.json", "grades.csv", "course-grades.csv"
_COLUMNS = (
    "student", "name", "lms_id", "status", "total", "score", "bonus", "late_penalty", "max_score", "late", "pending",
    "needs_a_look",
)  # fmt: skip
_LATER_COLUMNS = ("held", "deduction", "over_maximum", "group")
_NOT_IN_RESULT: Any = {
    "other_code": True,
    "questions": {
        "__all__": dict.fromkeys(("code", "pictures", "prompt", "text_prompt"), True)
        | {"answers": {"__all__": {"text", "call", "fingerprint", "digest"}}}
    },
}
_written: "weakref.WeakKeyDictionary[Record, dict[str, int]]" = weakref.WeakKeyDictionary()
"""The revision of each assignment that this process last wrote."""


def write(record: Record, name: str | None = None, pause: Callable[[], None] = lambda: None) -> None:
    """Bring one assignment's files up to date, or those of all that have changed. Current files stay untouched.

    `pause` is called between steps, with no lock held.
    """
    every, done = assignments.every(record), _written.setdefault(record, {})
    for one in every if name is None else ():
        pause()
        gradebook.counts(record, one.name)  # Pages need this cache sooner than anyone needs the files.
    for one in every:
        revision = assignments.revision(record, one.name)
        if one.name == name or (name is None and done.get(one.name) != revision):
            _write_assignment(Grades(record, one.name), pause)
            done[one.name] = revision
    if any(one.folder for one in every):
        write_file(record, record.folder / COURSE_GRADES, course_grades_csv(record))


def grades_csv(grades: Grades) -> bytes:
    questions = [f"question {question.id}" for question in grades.assignment.outline.questions]
    columns = [*_COLUMNS, *questions, *_LATER_COLUMNS]
    rows = map(_row, grades.everyone())
    return write_table([columns, *([row.get(column, "") for column in columns] for row in rows)]).encode(FOR_EXCEL)


def course_grades_csv(record: Record) -> bytes:
    book = gradebook.gradebook(record)
    header = ["student", "name", "total", "max_score", "not_final", *(one.name for one in book.assignments)]
    rows = [
        [row.student.key, row.student.name, row.total, book.max_score, sum(not cell.final for cell in row.cells)]
        + [cell.status if cell.total is None else cell.total for cell in row.cells]
        for row in book.rows
    ]
    return write_table([header, *rows]).encode(FOR_EXCEL)


def folder_of(grades: Grades, student: Person | None = None) -> Path:
    return grades.record.folder / grades.assignment.folder / (student.key if student else "")


def total_of(standing: Standing) -> pages.Total | None:
    """The grade, as the reports take it."""
    grade = standing.grade
    return pages.Total(grade.total, grade.bonus, tuple(pages.Step(*step) for step in grade.steps)) if grade else None


def report(grades: Grades, standing: Standing) -> str:
    result = grades.result(standing)
    result.student = standing.student.name or standing.student.key
    return pages.render_report(result, standing.remarks, total=total_of(standing))


def write_student(grades: Grades, standing: Standing, result: Result | None = None) -> None:
    """Write one student's report and `result.json`, if they are missing or out of date."""
    folder = folder_of(grades, standing.student)
    if standing.grade is None:  # Files from before would pass for the present marks.
        _remove(folder)
        return
    data = _result_json(grades, standing, result or grades.result(standing, whole=False))
    if not (_holds(folder / RESULT, data) and (folder / REPORT).exists()):
        # `result.json` vouches for the report, so it goes first and comes back last.
        (folder / RESULT).unlink(missing_ok=True)
        write_file(grades.record, folder / REPORT, report(grades, standing).encode())
        write_file(grades.record, folder / RESULT, data)


def write_file(record: Record, path: Path, data: bytes) -> None:
    """Replace a file in the record's folder, whole or not at all."""
    if _holds(path, data):
        return
    # One name, used under the record's lock, so that no kill can leave more than one such file behind.
    unfinished = record.folder / f"{FILE_NAME}-part"
    with record.transaction():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            unfinished.write_bytes(data)
            unfinished.replace(path)
        except OSError as error:
            unfinished.unlink(missing_ok=True)
            raise GraderError(
                f"Could not write {path}: {error.strerror}. What was graded is kept. "
                "If the disk is full, make room and run the same command again."
            ) from error


def _write_assignment(grades: Grades, pause: Callable[[], None]) -> None:
    record, page = grades.record, pages.Overview(grades.assignment.title)
    for person in people.everyone(record).values():
        if person.removed and not people.by_key(record, person.key):
            _remove(folder_of(grades, person))
    for standing in grades.everyone():
        pause()
        result = grades.result(standing, whole=False) if standing.grade else None
        write_student(grades, standing, result)
        _add_to_overview(page, standing, result)
    write_file(record, folder_of(grades) / GRADES, grades_csv(grades))
    write_file(record, folder_of(grades) / "index.html", page.render().encode())


def _add_to_overview(page: pages.Overview, standing: Standing, result: Result | None) -> None:
    """This writes the flags into `result`."""
    student = standing.student
    if result is None:
        page.add_ungraded(student.key, student.name, standing.status.capitalize())
        return
    for question, answer in result.answers() if standing.flags else ():
        if own := [
            flag.message for flag in standing.flags if (flag.question, flag.answer) == (question.id, answer.name)
        ]:
            answer.review = " ".join(own)
    share = standing.lateness.share
    page.add(
        result,
        f"./{quote(student.key, safe='')}/{REPORT}",
        name=student.name,
        total=total_of(standing),
        remarks=[f"Late, less {100 * share:g}%" if share else "Late"] if standing.lateness.late else [],
        doubts=[flag.message for flag in standing.flags if not flag.question and flag.message != result.problem],
    )


def _remove(folder: Path) -> None:
    for name in RESULT, REPORT:
        (folder / name).unlink(missing_ok=True)
    with suppress(OSError):  # It is not there, or it holds something of the TA's.
        folder.rmdir()


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.read_bytes() == data


@functools.cache
def template_version() -> str:
    """A digest of all that decides how a report looks."""
    paths = [Path(holds.__file__), *sorted(Path(pages.__file__).parent.rglob("*.*"))]
    sources = (path.read_bytes() for path in paths if path.is_file() and path.suffix != ".pyc")
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]


def _result_json(grades: Grades, standing: Standing, result: Result) -> bytes:
    assert standing.hand_in
    assert standing.grade
    grade = standing.grade
    fields = result.model_dump(mode="json", exclude=_NOT_IN_RESULT)
    questions, version = fields.pop("questions"), results.version(grades.record, standing.hand_in.job)
    fields |= {
        "late": standing.lateness.late,
        "late_penalty": grade.late_penalty,
        "deduction": grade.deduction,
        "over_maximum": grade.over_maximum,
        "total": standing.total,
        "steps": [step._asdict() for step in grade.steps],
        "pending": grade.pending,
        "held": grade.held,
        "remarks": standing.remarks,
        "work": standing.hand_in.job.work,
        "version": "-".join(version or ()),
        "name": standing.student.name,
        "template": template_version(),
    }
    return json.dumps(fields | {"questions": questions}).encode() + b"\n"


def _row(standing: Standing) -> dict[str, object]:
    """A held answer leaves its question and every sum empty."""
    grade, student, looks = standing.grade, standing.student, list(map(str, standing.flags))
    row: dict[str, object] = {"student": student.key, "name": student.name, "lms_id": student.lms_id}
    row |= {"status": standing.status, "late": "yes" if standing.lateness.late else ""}
    row |= {"group": standing.group.author.name} if standing.group else {}
    if grade:
        by_question = defaultdict[str, float](float)
        for answer in grade.answers:
            by_question[answer.question] += grade.score_of(answer)
        held = [answer for answer in grade.answers if answer.held and grade.is_open(answer)]
        looks += [f"Held: {cause.replace(':', ', ', 1)}" for cause in sorted({answer.held for answer in held})]
        row |= {f"question {question}": round(score, 6) for question, score in by_question.items()}
        row |= {f"question {answer.question}": "" for answer in held}
        sums = () if held else ("total", "score", "bonus", "late_penalty", "deduction", "over_maximum")
        row |= {figure: getattr(grade, figure) for figure in ("max_score", "pending", "held", *sums)}
    return row | {"needs_a_look": " | ".join(looks)}
