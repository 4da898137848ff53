"""A large course near the end of its term, in a record: copies of Theme 2, with a few real results shared out."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

from classroom import hand_ins

from grader.course.model import Decision, Identity, Mark, OutsideId, Receipt
from grader.course.services import assignments, files, intake, queue, regrades, roster
from grader.course.services.grades import Grades
from grader.course.store import Record, results
from grader.course.store import hand_ins as stored
from grader.course.store.decisions import MARKS, log
from grader.results import Hold
from grader.spec.folders import BUNDLED_COURSE
from grader.submission import Submission

REAL_RESULTS = 4
RENAMED = ["other assignment"]
HELD = Hold(cause="package", subject="plotly", error="ModuleNotFoundError: No module named 'plotly'", ran_cleanly=True)


def write_course(folder: Path, count: int) -> list[Path]:
    shutil.copytree(BUNDLED_COURSE / "reference", folder / "reference")
    original = BUNDLED_COURSE / "exercises" / "theme2"
    return [shutil.copytree(original, folder / "exercises" / f"week{week:02}") for week in range(1, count + 1)]


def fill(out: Path, folders: list[Path], students: int) -> None:
    """Everyone hands in everything, and no two write the same.

    Every written answer is marked. The marks are published, but for the last assignment's, in which one student in
    twenty also has a held answer, and a new grader would move everyone's grade. One in twenty has asked for a
    regrade of the first.
    """
    with Record(out, create=True) as record, queue.Grading(record, folders) as grading:
        entries = [Identity(f"s{n:04}", f"Student {n}", (OutsideId("id", f"s{n:04}"),)) for n in range(students)]
        people, _ = roster.enrol(record, entries, who="TA One")
        names, notebooks = [folder.name for folder in folders], [text.encode() for _, text in hand_ins(REAL_RESULTS)]
        real = [
            intake.hand_in(record, names[0], person, Submission(notebook), "work.ipynb", confirmed=RENAMED).hand_in
            for person, notebook in zip(people, notebooks, strict=False)
        ]
        if failures := [outcome.failure for outcome in grading.run() if outcome.failure]:
            raise RuntimeError(failures[0])
        samples = [results.result(record, hand_in.job) for hand_in in real]
        for name in names:
            with record.transaction():
                _fill_assignment(record, name, people, samples, notebooks[0], last=name == names[-1])
        for person in people[::20]:
            hand_in = intake.hand_ins(record, names[0], person)[-1]
            regrades.ask(record, person, hand_in, "a", samples[0].questions[0].answers[0].name, "Please look again.")
        files.write(record)


def _fill_assignment(record, name, people, samples, notebook, last):
    assignment, grades, now = assignments.get(record, name), Grades(record, name), datetime.now(UTC)
    receipt = Receipt(source="web", origin="work.ipynb", submitted_at=now)
    for number, person in enumerate(people):
        result = samples[number % len(samples)].model_copy(deep=True)
        for question in result.questions if number else ():
            question.pictures = []  # They would only fill the disk: the pages that are timed show the first student's.
        if last and number % 20 == 1:
            answer = result.questions[0].answers[0]
            answer.verdict, answer.score, answer.held, answer.review = "error", 0, HELD, "A person will look at it."
        for question, answer in result.answers():
            if answer.verdict == "pending":
                answer.digest = f"{number:06}{question.id}"
                mark = Mark(tuple(item.key for item in assignment.rubrics[question.id].items[: 1 + number % 2]))
                points = grades.points(question.id, mark)
                version = log(record, "TA One", "marked", name, [person.id], f"{question.id}.text", "", points.comment)
                decision = Decision(mark, None if last else points, version, "TA One", now)
                MARKS.put(record, name, (0, question.id, answer.digest), decision)
        work = Submission(notebook if number == 0 else b'{"cells": []}', {"note.txt": f"{name} {number}".encode()})
        hand_in = stored.add(record, name, person, work, receipt, sender=person.id)
        if last:
            results.save(record, hand_in.job, "current", assignment.version._replace(grader="earlier"), result)
            result.questions[0].answers[-1].score += 0.25
        queue.store(record, hand_in.job, assignment.version, result)
