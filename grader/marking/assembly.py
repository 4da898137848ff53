"""Putting a notebook's marks, code, figures and text together as one result."""

import hashlib
from collections.abc import Mapping

from grader import notebooks
from grader.marking.blanks import question_result
from grader.marking.digests import digest
from grader.marking.faults import Faults
from grader.marking.runs import Marked
from grader.marking.seen import Seen
from grader.notebooks.cells import Cell
from grader.outline import Outline
from grader.results import FULL_MARKS, AnswerResult, CodeCell, Result

_OUT_OF_ORDER = (
    "You ran the cells in another order than they stand in. They were run from top to bottom here, and saved outputs "
    "do not count, so values can differ from those that you saw. Restart the kernel and run all cells to see the same."
)


def assemble(outline: Outline, cells: list[Cell], marked: Marked, files: Mapping[str, bytes]) -> Result:
    """`files` were handed in with the notebook."""
    automatic, pictures = marked.marks, marked.pictures
    run = [(cell, report) for cell, report in marked.run if not cell.added]
    taken = {(question, mark.cell) for (question, _), mark in automatic.items() if mark.cell}
    faults, written = Faults(cells, outline), notebooks.written_answers(cells, outline, taken)
    code = [
        CodeCell(
            cell=cell.number,
            first_line=cell.first_line,
            source=cell.source,
            output=report.output,
            faults=[faults.explain(failure) for failure in report.failures if failure.kind != "stub"],
        )
        for cell, report in run
    ]
    seen = Seen(run, pictures, files)
    questions, used = [], set()
    for question in outline.questions:
        answers = [
            _written(written[question.id], answer.points, _code_for_text(cells, outline, question.id))
            if answer.kind == "text"
            else automatic[question.id, answer.name]
            for answer in question.answers
        ]
        taken_from = {answer.cell for answer in answers}
        own = [i for i, (cell, _) in enumerate(run) if cell.question == question.id]
        own = own or [i for i, (cell, _) in enumerate(run) if cell.number in taken_from]
        used.update(own)
        for answer in answers:
            if answer.kind == "text":
                # Text that is not the question's own may be marked by anything in the notebook.
                work = [run[i] for i in own] if written[question.id].placed or not answer.text else run
                answer.digest = seen.written(answer.text, work)
            elif answer.kind == "plot":
                # A person who overrides it judges the whole picture, not only the points.
                work = [each for i, each in enumerate(run) if i in own or each[0].number == answer.cell]
                answer.digest = digest(answer.digest, seen.plot(work))
        shown = [picture for i in own for picture in pictures.of(*run[i])]
        questions.append(question_result(question, answers, code=[code[i] for i in own], pictures=shown))

    notes = list(dict.fromkeys(note for _, report in run for note in report.notes))[:20]
    if run and not any(cell.question for cell in cells):
        notes.append("No question headings were found, so each answer was found by its name and shape.")
    if notebooks.ran_out_of_order(cells) and any(
        mark.verdict not in (*FULL_MARKS, "missing") for mark in automatic.values()
    ):
        notes.append(_OUT_OF_ORDER)
    used.update(i for i, (cell, report) in enumerate(run) if cell.marks.get("role") == "check" and cell.untouched)
    other_code = [cell for i, cell in enumerate(code) if i not in used]
    return Result(
        assignment=outline.name,
        title=outline.title,
        notes=notes,
        questions=questions,
        other_code=other_code,
        cell_names=faults.cell_names,
    )


def _code_for_text(cells: list[Cell], outline: Outline, question: str) -> str:
    """The student's code, where it may stand for the written answer: they have not left our answer cell blank."""
    own = [cell for cell in cells if cell.question == question]
    if (
        outline.starter
        or any(cell.marks.get("role") == "answer" for cell in own)
        or not notebooks.has_own_code(cells, outline, question)
    ):
        return ""
    return "\n".join(cell.source for cell in own if cell.kind == "code")


def _written(written: notebooks.Written, points: float, code: str) -> AnswerResult:
    result = AnswerResult(name="text", kind="text", verdict="missing", max_score=points, cell=written.cell)
    if not written.text and not code:
        result.message = "No written answer was found under this question."
        return result
    result.verdict, result.text = "pending", written.text
    result.fingerprint = hashlib.sha256(" ".join((written.text or code).split()).encode()).hexdigest()[:20]
    if not written.text:
        result.notes.append("No text was found, so a person will see whether the code answers the written part.")
    elif not written.placed:
        result.notes.append("This question has no text of its own, so a person will read the text that may be meant.")
    return result
