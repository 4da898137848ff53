"""`grader grade`"""

import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import click
from rich.console import Console

from grader.cli.options import cell_timeout, grading_options, policy_options, say, update_policy, user
from grader.course.model import ConfirmationNeededError, Standing, precedence
from grader.course.services import assignments, batch, downloads, export, files, groups, held, roster, upgrades
from grader.course.services.grades import Grades
from grader.course.services.queue import Grading
from grader.course.store import Record
from grader.errors import GraderError, UserError
from grader.lms import Sections, SectionsError, read_groups
from grader.report import points, print_summary, printable
from grader.report.text import counted
from grader.spec.folders import locate
from grader.text import listed

_TABLE_ROWS = 30
_CAUSES = 10
_WHICH_SECTIONS = (
    "Name each section with --section FOLDER, also one that holds a single student. "
    "If the folders that are left are students' own, add --no-other-sections."
)
_REMEDIES = {
    precedence.OLDER: "See --replace.",
    precedence.NO_NOTEBOOK: "See --replace.",
    downloads.SECTIONS: "If they are students' own folders, see --no-other-sections.",
    downloads.GONE: "See `grader export --leave-out`.",
    downloads.APART: "See `grader review`, or --replace.",
}


@click.command(short_help="Grade notebooks, folders or an LMS's zip.")
@click.argument("assignment")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@grading_options
@policy_options
@click.option(
    "--replace",
    is_flag=True,
    help="Let these hand-ins count over later ones, and over files of the same name from another place.",
)
@click.option("--section", "sections", multiple=True, metavar="FOLDER", help="A folder that holds several students.")
@click.option("--no-other-sections", is_flag=True, help="Take every other folder for one student's, without asking.")
@click.option(
    "--roster",
    "roster_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV of the class, which tells whose ids are whose. With variants, give the one that you released for.",
)
@click.option(
    "--groups",
    "groups_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV such as `group,member`, of students in the roster who hand in together.",
)
@click.option("--regroup", is_flag=True, help="Let --groups change the members of groups that have handed in.")
def command(
    assignment: str,
    paths: tuple[Path, ...],
    out: Path,
    jobs: int | None,
    scheduler: str | None,
    sandbox: bool,
    replace: bool,
    sections: tuple[str, ...],
    no_other_sections: bool,
    roster_file: Path | None,
    groups_file: Path | None,
    regroup: bool,
    **settings: str | None,
) -> None:
    """Grade each PATH, a notebook, a folder or an LMS's zip, against ASSIGNMENT.

    Run the same command again to go on after a stop, to take in a newer download, or to regrade after a change to
    the assignment. The --out folder keeps the remembered settings until they are given anew, or as `none`.
    """
    folder = locate(assignment)
    name, seconds = folder.name, cell_timeout(settings)
    entries, unread = roster.read(roster_file.read_bytes()) if roster_file else ([], [])
    members = read_groups(groups_file.read_bytes()) if groups_file else {}
    reply = Sections([Path(section).name for section in sections], no_other_sections)
    with Record(out, create=True) as record:
        with Grading(
            record, [folder], sandbox=sandbox, jobs=jobs, scheduler=scheduler, hidden=paths, cell_seconds=seconds
        ) as grading:
            update_policy(record, name, **settings)
            if entries:
                roster.enrol(record, entries, who=user())
            if members:
                unread += _set_groups(record, name, members, regroup)
            try:
                senders, by_kind = downloads.take_in(
                    record, name, paths, replace=replace, trust_names=replace, sections=reply, who=user()
                )
            except SectionsError as error:
                raise UserError(f"{error} {_WHICH_SECTIONS}") from error
            with _progress_bar() as progress:
                run = batch.grade_all(record, name, grading, progress)
        grades = Grades(record, name)
        standings = grades.everyone()
        if len(senders) == 1 and senders[0].role == "student":
            _print_one(grades, grades.of(senders[0]))
        else:
            _print_class(grades, standings, run.graded)
        _print_regrades(record, name)
        notices = [f"{notice} {_REMEDIES.get(kind, '')}".strip() for kind, notice in by_kind.items()]
        notices += unread
        for notice in (*_settings(grades), *notices, *assignments.notices(record, name), *_lateness(grades, standings)):
            say(notice, "yellow")
        if stale := [path.name for path in export.outdated(record, name)]:
            say(f"Export again: the results have changed since you made {listed(stale)}.", "yellow")
    for failure, students in run.failures.items():
        say(f"Not graded: {listed(students) or 'an earlier hand-in'}. {failure}", "red")
    if run.failures:
        which = "Grading stopped after repeated failures, so some hand-ins" if run.stopped else "Those hand-ins"
        raise GraderError(f"{which} have no mark. Run the same command to try them again.")


def _set_groups(record: Record, name: str, members: dict[str, list[str]], regroup: bool) -> list[str]:
    try:
        return groups.set_groups(record, name, members, who=user())
    except ConfirmationNeededError as question:
        if not regroup:
            raise UserError(f"{question} If that is meant, add --regroup.") from question
        return groups.set_groups(record, name, members, confirmed=question.concerns, who=user())


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    """A bar in a terminal, and a line for each tenth of a class in a log."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    console = Console(stderr=True, highlight=False)
    columns = "Grading", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left"
    quiet = not console.is_terminal
    with Progress(*columns, console=console, transient=True, refresh_per_second=2, disable=quiet) as bar:
        task = bar.add_task("", total=None)

        def update(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            if quiet and total >= 10 and done and 10 * done // total != 10 * (done - 1) // total:
                left = bar.tasks[0].time_remaining
                console.print(f"Graded {done} of {total}" + (f", about {left:.0f} s left" if left else ""))

        yield update


def _print_one(grades: Grades, standing: Standing) -> None:
    if standing.grade:
        print_summary(grades.result(standing), Console(highlight=False, emoji=False), files.total_of(standing))
        looks = [f"Needs a look: {flag}" for flag in standing.flags if flag.message != standing.grade.problem]
        for line in [*standing.remarks, *looks]:
            say(line)
        if standing.grade.held:
            _print_held(grades)
        say(f"\nReport: {files.folder_of(grades, standing.student) / files.REPORT}")


def _print_class(grades: Grades, standings: list[Standing], graded: int) -> None:
    """Every student of a small class; of a large one, only the figures."""
    from rich import box
    from rich.table import Table

    table, counts = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False), Counter[str]()
    table.add_column("Student", overflow="fold")
    for heading in "Grade", "To mark":
        table.add_column(heading, justify="right")
    table.add_column("")
    for one in standings:
        notes = ["late"] * one.lateness.late + [one.status] * (one.status != "graded")
        notes += ["to look at"] * bool(one.flags and one.status in ("graded", "held"))
        counts.update(notes)
        cells = "" if one.total is None else points(one.total), f"{(one.grade and one.grade.pending) or ''}"
        table.add_row(printable(one.student.key).replace("\n", " "), *cells, ", ".join(notes))
    if len(standings) <= _TABLE_ROWS:
        Console(highlight=False, emoji=False).print(table, "")
    totals = [one.total for one in standings if one.total is not None and one.status == "graded"]
    pending = sum(one.grade.pending for one in standings if one.grade)
    facts = [f"{counted(len(standings), 'student')}, {graded} graded in this run"]
    if totals:
        facts.append(
            f"Median{' so far' * bool(pending)} {points(median(totals))} / {points(grades.assignment.max_score)}"
        )
    facts += [f"{counted(pending, 'written answer')} to mark"] if pending else []
    facts += [", ".join(f"{count} {what}" for what, count in counts.items())] if counts else []
    say(". ".join(facts) + ".", "bold")
    say(f"Overview: {files.folder_of(grades) / 'index.html'}")
    if counts["held"]:
        _print_held(grades)


def _print_held(grades: Grades) -> None:
    say("\nHeld for staff, with no grade until it is settled:", "bold")
    causes = held.causes(grades.record, grades.name)
    for cause in causes[:_CAUSES]:
        say(f"  {cause.remedy}")
    if causes[_CAUSES:]:
        say(f"  And {counted(len(causes) - _CAUSES, 'more cause')}.")
    say(f"  To settle a cause by hand: {_review(grades.record)}")


def _print_regrades(record: Record, name: str) -> None:
    if (moved := upgrades.take_moves(record, name)) is not None:
        say("\nThe regrade moved these marks:" if moved else "\nThe regrade moved no mark.", "bold")
        for move in moved:
            say(f"  {move}")
    if proposed := upgrades.pending(record, name).moves:
        say(f"\nThis version of the grader would move the marks of {counted(len(proposed), 'student')}.", "bold")
        say(f"They stay as they were until you agree. To see the list: {_review(record)}")


def _review(record: Record) -> str:
    return f"grader review {shlex.quote(str(record.folder))}"


def _settings(grades: Grades) -> list[str]:
    """Remembered settings change marks, so each run names them."""
    policy = grades.assignment.policy
    extensions = len(policy.extensions) + len(policy.unmatched_extensions)
    settings = [f"cell time-out {policy.cell_seconds:g} s"] if policy.cell_seconds else []
    settings += [f"deadline {grades.course.show(policy.deadline)}"] if policy.deadline else []
    settings += [f"late penalty {policy.penalty}"] if policy.penalty.percent else []
    settings += [f"extensions for {extensions}"] if extensions else []
    return [f"Settings: {', '.join(settings)}."] if settings else []


def _lateness(grades: Grades, standings: list[Standing]) -> list[str]:
    """Where the settings could not be applied as they were given."""
    who = defaultdict(list)
    for one in standings:
        if one.lateness.doubt:
            who[one.lateness.doubt].append(one.student.key)
    notices = [f"Lateness is not known for {listed(students)}. {doubt}" for doubt, students in who.items()]
    receipts = (one.hand_in.receipt for one in standings if one.hand_in)
    if grades.assignment.policy.deadline and any(one.late is not None and not one.submitted_at for one in receipts):
        notices.append("The download has no times, so the LMS's own late flag decides, not --deadline.")
    return notices
