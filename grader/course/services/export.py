"""Write grades and feedback for an LMS to import."""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from grader.course.model import Assignment, Grade, Lateness, Person, Scores, Standing
from grader.course.model.grade import calculate
from grader.course.model.lateness import instant, is_of_earlier_work
from grader.course.services import assignments, feedback, files, sheet_rows, upgrades
from grader.course.services.grades import Grades
from grader.course.store import Record, hand_ins, people
from grader.course.store.decisions import log
from grader.errors import UserError
from grader.lms import GradeSheet, Points
from grader.lms.sheets import Row, number
from grader.text import listed, sentences

WITH_SHEETS = ("canvas", "moodle", "brightspace")
SYSTEMS = (*WITH_SHEETS, "blackboard")

PenaltyBy = Literal["grader", "canvas"]
Unfinished = Literal["waiting", "held", "unpublished", "pending"]
_UNFINISHED: dict[Unfinished, str] = {
    "waiting": "hand-ins are still to be graded",
    "held": "answers are held",
    "unpublished": "marks are not yet published",
    "pending": "written answers are pending",
}
_HAND_BACK = (
    "Moodle could take a group's number for another student's, so hand these reports back yourself, "
    "from their own folders in the zip"
)


class NotFinalError(UserError):
    """Some grades could still change. Nothing was written."""

    def __init__(self, kind: Unfinished, assignment: str, students: list[Person]) -> None:
        keys = listed(one.key for one in students)
        super().__init__(f"The grades of {assignment} are not final: {_UNFINISHED[kind]} for {keys}.")
        self.kind, self.assignment, self.students = kind, assignment, students


class WhosePenaltyError(UserError):
    """Canvas's late policy acts on imported grades, so it could take a second penalty. Nothing was written."""

    def __init__(self, students: list[Person]) -> None:
        keys = listed(one.key for one in students)
        super().__init__(f"A late penalty is set here, and Canvas's own late policy would take another from {keys}.")


@dataclass
class Export:
    grades: list[Path] = field(default_factory=list)
    """The filled sheets, if one was given."""
    feedback: list[Path] = field(default_factory=list)
    matched: int = 0
    """How many cells got a grade."""
    unmatched_rows: list[str] = field(default_factory=list)
    """People in the sheet who got no grade."""
    unmatched_students: list[str] = field(default_factory=list)
    """Those whose grade reached no row."""
    capped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def sheets(record: Record, lms: str) -> list[Path]:
    """The filled sheets of the last export, which the next replaces."""
    return list(itertools.takewhile(Path.exists, _sheet_paths(record, lms)))


def _sheet_paths(record: Record, lms: str) -> Iterator[Path]:
    yield record.folder / f"{lms}-grades.csv"
    yield from (record.folder / f"{lms}-{part}-grades.csv" for part in itertools.count(2))


def outdated(record: Record, name: str) -> list[Path]:
    """Exports from before this assignment's `grades.csv` last changed."""
    grades = Grades(record, name)
    changed = (files.folder_of(grades) / files.GRADES).stat().st_mtime_ns
    packed = {lms: path for lms in SYSTEMS if (path := feedback.path_of(grades, lms)).exists()}
    return [path for lms in packed for path in (*sheets(record, lms), packed[lms]) if path.stat().st_mtime_ns < changed]


def export(
    record: Record,
    names: Sequence[str],
    lms: str,
    sheet: bytes | None = None,
    *,
    columns: Sequence[str] = (),
    groups: Mapping[str, Sequence[str]] | None = None,
    automatic_only: bool = False,
    leave_out: Collection[str] = (),
    penalty_by: PenaltyBy | None = None,
    who: str,
) -> Export:
    """Write each assignment's `LMS-feedback.zip` and, given the LMS's grade sheet, the filled copies.

    With no `names`, all that have hand-ins are exported. `columns` go with them in order; "" finds one by its title.
    """
    if lms not in SYSTEMS:
        raise UserError(f"Cannot export to {lms}. Choose one of {', '.join(SYSTEMS)}.")
    if sheet is not None and lms not in WITH_SHEETS:
        raise UserError("Blackboard's sheet cannot be filled in. Export without it, and copy totals from grades.csv.")
    grade_sheet, classes = None if sheet is None else GradeSheet(lms, sheet), _classes(record, names, leave_out)
    if columns and len(columns) != len(classes):
        raise UserError(f"Name one column for each assignment, in this order: {listed(classes)}.")
    if grade_sheet and lms == "moodle" and len(classes) > 1:
        raise UserError("A Moodle worksheet belongs to one assignment. Choose one to export.")
    done, directory, ready = Export(), people.directory(record), []
    every_row = grade_sheet.rows if grade_sheet else []
    for (name, students), column in zip(classes.items(), columns or [""] * len(classes), strict=True):
        rows, notes = sheet_rows.assign(directory, students, lms, name, every_row, groups or {}) if sheet else ({}, [])
        with record.transaction():
            notes += _take_times(Grades(record, name), rows)
            grades, chosen = Grades(record, name), set(students)
            standings = [one for one in grades.everyone() if one.student in chosen]
        _refuse_unless_final(name, standings, automatic_only)
        if grade_sheet and lms == "canvas":
            standings = _with_one_penalty(standings, penalty_by, notes)
        exported = {one.student: _exported(one, automatic_only) for one in standings}
        notes += _notes(grades, standings, exported, automatic_only)
        prefix = f"{name}: " if len(classes) > 1 else ""
        if grade_sheet:
            notes += _fill(grade_sheet, column, grades.assignment, {row: exported[one] for row, one in rows.items()})
            done.unmatched_students += sorted(prefix + one.key for one in chosen - set(rows.values()))
        done.notes += [prefix + note for note in notes]
        done.capped += [prefix + one.key for one, grade in exported.items() if grade.over_maximum]
        done.matched += len(rows)
        ready.append((grades, standings, rows))
    # Nothing is written until every assignment has passed.
    for grades, standings, rows in ready:
        files.write(record, grades.name)
        done.notes += sentences({_HAND_BACK: feedback.pack(grades, standings, lms, dict.fromkeys(every_row) | rows)})
        done.feedback.append(feedback.path_of(grades, lms))
        log(record, who, f"exported to {lms}", grades.name)
    if grade_sheet:
        done.unmatched_rows = [str(row) for row in every_row if not any(row in rows for _, _, rows in ready)]
        _write_sheets(record, lms, grade_sheet, done)
    return done


def _classes(record: Record, names: Sequence[str], leave_out: Collection[str]) -> dict[str, list[Person]]:
    """Whose grades are exported, by assignment."""
    left_out = {key: people.by_key(record, key) for key in leave_out}
    if unknown := [key for key, person in left_out.items() if person is None]:
        raise UserError(f"Cannot leave out {listed(unknown)}. Give a name from the `student` column of grades.csv.")
    classes = {}
    for assignment in assignments.chosen(record, names):
        handed_in = (one.student for one in Grades(record, assignment.name).everyone() if one.hand_in)
        if (students := [one for one in handed_in if one not in left_out.values()]) or names:
            classes[assignment.name] = students
    if not classes or not all(classes.values()):
        raise UserError("Nothing has been handed in yet.")
    return classes


def _take_times(grades: Grades, rows: Mapping[Row, Person]) -> list[str]:
    """Moodle's download has no times, so each hand-in from it gets those of its row. A time never moves back."""
    record, older = grades.record, []
    for row, student in rows.items():
        hand_in = grades.of(student).hand_in if row.submitted_at or row.days_late is not None else None
        if hand_in is None or hand_in.receipt.lms != "moodle":
            continue
        time, own = row.submitted_at, hand_ins.of_author(record, grades.name, hand_in.author)
        if time and instant(time, grades.course, grades.assignment.policy) > hand_in.received_at:
            hand_ins.count(record, hand_in, "Moodle has a later hand-in than this. Download and grade again.")
            continue
        if time and is_of_earlier_work(time, hand_in, own):
            older.append(student.key)
        if not (time and hand_in.receipt.submitted_at and time < hand_in.receipt.submitted_at):
            late = None if row.days_late is None else row.days_late > 0
            times = {"submitted_at": time, "late": late, "days_late": row.days_late}
            hand_ins.set_receipt(record, hand_in, hand_in.receipt.model_copy(update=times))
    return sentences({"If this worksheet is an old one, download it again. It has the time of earlier work for": older})


def _with_one_penalty(standings: list[Standing], penalty_by: PenaltyBy | None, notes: list[str]) -> list[Standing]:
    """Canvas penalises only what it knows to be late, so only that work can be penalised twice."""
    late = [
        one for one in standings if one.hand_in and one.hand_in.receipt.lms == "canvas" and one.hand_in.receipt.late
    ]
    twice = [one for one in late if one.grade and one.grade.late_penalty]
    keys = listed((one.student.key for one in twice or late), 20)
    if twice and penalty_by is None:
        raise WhosePenaltyError([one.student for one in twice])
    if twice and penalty_by == "grader":
        notes.append(f"The late penalty is the grader's, and is in these grades. Keep Canvas's off for: {keys}.")
        return standings
    if late:
        reports = " The gradebook here still takes its own." if twice else ""
        notes.append(f"These grades hold no late penalty, so any penalty is Canvas's: {keys}.{reports}")
    return [
        replace(one, grade=calculate(Scores(one.grade.answers), one.grade.marks, Lateness(True), one.grade.deduction))
        if one.grade and one in twice
        else one
        for one in standings
    ]


def _refuse_unless_final(name: str, standings: list[Standing], automatic_only: bool) -> None:
    unfinished: dict[Unfinished, list[Person]] = {
        "waiting": [one.student for one in standings if one.status == "waiting"],
        "held": [one.student for one in standings if one.status == "held"],
        "unpublished": [one.student for one in standings if one.unpublished and not automatic_only],
        "pending": [one.student for one in standings if one.grade and one.grade.pending and not automatic_only],
    }
    for kind, students in unfinished.items():
        if students:
            raise NotFinalError(kind, name, students)


def _exported(standing: Standing, automatic_only: bool) -> Grade:
    grade = standing.grade
    assert grade
    if not automatic_only:
        return grade
    automatic = Scores(tuple(answer for answer in grade.answers if answer.kind != "text"))
    return calculate(automatic, grade.marks, grade.lateness, grade.deduction)


def _notes(grades: Grades, standings: list[Standing], exported: Mapping[Person, Grade], automatic: bool) -> list[str]:
    unread = [one.student.key for one in standings if one.status == "unreadable" and not one.total]
    lists = {
        "Marks that are not yet published were left out for": [s.student.key for s in standings if s.unpublished],
        "The grade is 0 because nothing could be read for": unread,
        "A late penalty was taken from": [one.key for one, grade in exported.items() if grade.late_penalty],
        "A person has yet to look at": [s.student.key for s in standings if s.flags and s.student.key not in unread],
        "The new grader's marks wait for agreement, so the earlier grade stands for": [
            move.student.key for move in upgrades.pending(grades.record, grades.name).moves
        ],
    }
    most, whole = max(grade.max_score for grade in exported.values()), grades.assignment.max_score
    part = [f"These are the automatic marks alone, worth {most:g} of the {whole:g} points."] if automatic else []
    return [*part, *sentences(lists), *assignments.notices(grades.record, grades.name)]


def _fill(sheet: GradeSheet, wanted: str, assignment: Assignment, grades: Mapping[Row, Grade]) -> list[str]:
    """In a column that is not out of the automatic points, they must not be stretched to fill it."""
    column, cells = sheet.column(wanted, assignment.title), {}
    for row, grade in grades.items():
        fits = number(column.maximum) in (None, grade.max_score)
        cells[row] = Points(grade.total, grade.max_score if fits else assignment.max_score)
    return sheet.fill(column, cells)


def _write_sheets(record: Record, lms: str, sheet: GradeSheet, done: Export) -> None:
    written, advice = sheet.written()
    done.notes += advice
    for path in sheets(record, lms):
        path.unlink()  # One that is left over would be uploaded with the new ones.
    for data, path in zip(written, _sheet_paths(record, lms), strict=False):
        files.write_file(record, path, data)
        done.grades.append(path)
