"""`grader export`"""

from pathlib import Path

import click

from grader.cli.options import RECORD_FOLDER, say, user
from grader.course.services import export
from grader.course.store import Record
from grader.errors import UserError
from grader.lms import read_groups
from grader.lms.gradesheet import ColumnError
from grader.text import listed

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_INSTEAD = "in `grader serve`, or export the automatic marks alone with --automatic-only."
_REMEDIES = {
    "waiting": "Let `grader grade` or `grader serve` finish.",
    "held": "See `grader review` for the causes and how to settle them, or skip those students with --leave-out.",
    "unpublished": f"Publish them {_INSTEAD}",
    "pending": f"Mark and publish them {_INSTEAD}",
}


@click.command(short_help="Write grades and feedback for an LMS to import.")
@click.argument("folder", metavar="DIR", type=RECORD_FOLDER)
@click.option("--to", "lms", required=True, type=click.Choice(export.SYSTEMS, case_sensitive=False), help="The LMS.")
@click.option("--sheet", type=_FILE, help="The grade sheet as downloaded from the LMS. A copy is filled in.")
@click.option("--assignment", "names", multiple=True, metavar="NAME", help="May be repeated.  [default: all]")
@click.option("--column", "columns", multiple=True, help="The sheet's column, once for each assignment and in order.")
@click.option("--groups", type=_FILE, help="A CSV with the columns group and member, for group hand-ins.")
@click.option("--automatic-only", is_flag=True, help="Export the automatic marks alone, without the written answers.")
@click.option(
    "--leave-out",
    multiple=True,
    metavar="STUDENT",
    help="Skip this hand-in, such as one that another has replaced. May be repeated.",
)
@click.option(
    "--penalty-by",
    type=click.Choice(["grader", "canvas"]),
    help="Who takes the late penalty from work that Canvas knows to be late.",
)
def command(
    folder: Path,
    lms: str,
    sheet: Path | None,
    names: tuple[str, ...],
    columns: tuple[str, ...],
    groups: Path | None,
    automatic_only: bool,
    leave_out: tuple[str, ...],
    penalty_by: export.PenaltyBy | None,
) -> None:
    """Fill in the LMS's grade sheet and pack the reports, from what `grader grade` or `grader serve` kept in DIR."""
    with Record(folder) as record:
        if sheet and any(map(sheet.samefile, export.sheets(record, lms))):
            raise UserError(f"The export would overwrite {sheet}. Move or rename that sheet first.")
        try:
            done = export.export(
                record,
                names,
                lms,
                sheet.read_bytes() if sheet else None,
                columns=columns,
                groups=read_groups(groups.read_bytes()) if groups else None,
                automatic_only=automatic_only,
                leave_out=leave_out,
                penalty_by=penalty_by,
                who=user(),
            )
        except export.NotFinalError as error:
            raise UserError(f"{error} {_REMEDIES[error.kind]}") from error
        except ColumnError as error:
            raise UserError(f"{error} The option for that is --column.") from error
        except export.WhosePenaltyError as error:
            raise UserError(
                f"{error} If that policy is off, add --penalty-by grader. To leave the penalty to it, add "
                "--penalty-by canvas."
            ) from error
    remedy = "give the LMS's grade sheet as --sheet" if lms in export.WITH_SHEETS else "copy them from grades.csv"
    for written in list(map(str, done.grades)) or [f"not exported; {remedy}."]:
        say(f"Grades: {written}")
    for path in done.feedback:
        say(f"Feedback: {path}")
    if done.grades and not done.matched:
        say("No row of the sheet got a grade, so do not upload it.", "red")
    unmatched = {
        "In the sheet, but given no grade:": done.unmatched_rows,
        "Handed in, but not found in the sheet:": done.unmatched_students,
    }
    for heading, lines in unmatched.items():
        if lines:
            say("\n  ".join([heading, *lines]), "yellow")
    for note in [*done.notes, *([f"Capped at the maximum: {listed(done.capped, 20)}."] if done.capped else [])]:
        say(note, "yellow")
