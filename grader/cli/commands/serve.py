"""`grader serve`"""

import getpass
import logging
import shlex
import signal
from pathlib import Path
from typing import Any

import click

from grader.cli.options import attempts_option, cell_timeout, grading_options, policy_options, say, update_policy
from grader.course.services import access, assignments, identity, queue, roster
from grader.course.store import Record
from grader.errors import UserError
from grader.spec.folders import SETTINGS_FILE, course_of, locate
from grader.text import listed
from grader.web.address import Address, bracketed, is_loopback

_WHO = "grader serve"
_PER_ASSIGNMENT = ("attempts", "deadline", "late_penalty", "extensions")


@click.command(short_help="Run the hand-in and marking pages.")
@click.argument("course")
@grading_options
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The interface to listen on.")
@click.option("--url", help="The address that people use, such as https://grader.example.edu behind a proxy.")
@click.option("--staff", metavar="NAME", help="Your name, for the first staff link.  [default: your login]")
@attempts_option
@policy_options
def command(
    course: str,
    out: Path,
    jobs: int | None,
    scheduler: str | None,
    sandbox: bool,
    port: int,
    host: str,
    url: str | None,
    staff: str | None,
    **settings: Any,
) -> None:
    """Let students hand in and read their reports, and let staff mark and export.

    COURSE is a course's folder, or one assignment. The --out folder may be new, or one that `grader grade` has filled.
    The first start prints a staff link.
    """
    from grader.web import server

    folders = _assignment_folders(course)
    names = [folder.name for folder in folders]
    if names[1:] and (given := [name for name in _PER_ASSIGNMENT if settings[name] is not None]):
        option = f"--{given[0].replace('_', '-')}"
        raise UserError(f"{option} is for one assignment, and this course has {len(names)}. Set it in the browser.")
    if not url and not is_loopback(host):
        raise UserError(f"With --host {host}, give --url too: the address that people will use to reach the server.")
    public = Address.read(url) if url else None
    logging.basicConfig(format="%(asctime)s %(message)s")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        Record(out, create=True) as record,
        server.only_server(out),
        server.listen(host, port) as listener,
        queue.Grading(
            record, folders, sandbox=sandbox, jobs=jobs, scheduler=scheduler, cell_seconds=cell_timeout(settings)
        ) as grading,
    ):
        for name in names:
            update_policy(record, name, **settings)
        grading.warm()
        local = f"http://{bracketed(host)}:{listener.getsockname()[1]}"
        address = public or Address(url=local)
        first = assignments.get(record, names[0])
        title = course_of(folders[0]).name if names[1:] or not first.policy.open else first.title
        with server.open_site(record, grading, names, address, title) as site:
            for line in [*_rules(record, names), *_warnings(address, sandbox), _staff_link(record, address, staff)]:
                say(line)
            say(f"Serving {title} at {address.url}{f' through {local}' if public else ''} (Ctrl-C stops it)")
            server.run(site, listener)


def _assignment_folders(course: str) -> list[Path]:
    found = sorted(settings.parent for settings in Path(course).resolve().glob(f"exercises/*/{SETTINGS_FILE}"))
    if not found and Path(course, "exercises").is_dir():
        raise UserError(f"The course {course} has no assignment yet. Add one with `grader new`.")
    return found or [locate(course)]


def _rules(record: Record, names: list[str]) -> list[str]:
    course, lines = assignments.course(record), []
    for name in names:
        policy = assignments.get(record, name).policy
        line = (
            f"{name}: {'open' if policy.open else 'closed (see Settings)'}. Attempts: {policy.attempts or 'no limit'}."
        )
        line += f" Deadline: {course.show(policy.deadline) if policy.deadline else 'none'}."
        if policy.deadline:
            line += f" Late hand-ins: {f'less {policy.penalty}' if policy.penalty.percent else 'refused'}."
        lines += [line, *assignments.notices(record, name)]
    if others := [one.name for one in assignments.in_course(record) if one.name not in names]:
        lines.append(f"In the gradebook, but not on this server: {listed(others)}. To leave one out, see Settings.")
    waiting = len(queue.waiting(record))
    return [*lines, f"Waiting to be graded: {waiting}."] if waiting else lines


def _warnings(address: Address, sandbox: bool) -> list[str]:
    warnings = [] if sandbox else ["Warning: with --no-sandbox, anyone who has a link can run code as you."]
    if not address.secure and not is_loopback(address.host):
        warnings.append("Warning: without HTTPS, others on the network can read links and marks.")
    return warnings


def _staff_link(record: Record, address: Address, name: str | None) -> str:
    if identity.staff(record):
        return f"For a new staff link: grader links {shlex.quote(str(record.folder))} --staff NAME"
    with record.transaction():
        person = roster.add_staff(record, name or getpass.getuser(), "instructor", who=_WHO)
        [token] = access.issue(record, [person], who=_WHO).values()
    return f"Staff link for {person}, shown only now: {address.link(token)}"
