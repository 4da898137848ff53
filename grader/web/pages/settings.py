"""The instructor's settings: the course's title and time zone, and each assignment's rules, extensions and groups."""

import functools
from collections.abc import Callable
from typing import Any
from zoneinfo import available_timezones

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader.course.model import Extension, Penalty, Person
from grader.course.services import assignments, deadlines, groups, identity
from grader.errors import UserError
from grader.lms import read_groups
from grader.web import forms
from grader.web.pages import ASSIGNMENT, Pages
from grader.web.site import assignment, record, who

pages = Pages(__name__, "instructors")
_RULES = f"{ASSIGNMENT}/settings"


@pages.get("/staff/settings")
def course() -> str:
    return render_template("staff/settings.html", assignments=assignments.every(record()), zones=_zones())


@pages.post("/staff/settings")
@forms.refused_on(course)
def save_course() -> ResponseReturnValue:
    assignments.set_course(record(), **{name: forms.text(name) for name in _edited("title", "time_zone")}, who=who())
    return forms.done(".course", "Saved.")


@pages.get(_RULES)
def rules() -> str:
    name, students = assignment().name, identity.students(record())
    extensions, teams = assignment().policy.extensions, groups.of(record(), name)
    authors = [*students, *(group.author for group in teams)]
    return render_template(
        "staff/rules.html",
        students=students,
        extensions=[(one, extensions[one.id]) for one in authors if one.id in extensions],
        groups=teams,
        notices=assignments.notices(record(), name),
        group_list=forms.kept_file("groups"),
    )


@pages.post(_RULES)
@forms.refused_on(rules)
def save_rules() -> ResponseReturnValue:
    readers: dict[str, Callable[[str], Any]] = {
        "open": bool,
        "left_out": bool,
        "deadline": lambda text: assignments.read_deadline(record(), text) if text else None,
        "penalty": lambda text: deadlines.read_penalty(text) if text else Penalty(),
        "attempts": _attempts,
    }
    changes = {name: readers[name](forms.text(name)) for name in _edited(*readers)}
    assignments.set_policy(record(), assignment().name, who=who(), **changes)
    return forms.done(".rules", "Saved.")


@pages.post(f"{_RULES}/open")
def set_open() -> ResponseReturnValue:
    is_open = request.form.get("open") == "1"
    assignments.set_policy(record(), assignment().name, who=who(), open=is_open)
    return forms.done(".course", f"{assignment().title} is {'open' if is_open else 'closed'}.")


@pages.post(f"{_RULES}/extension")
@forms.refused_on(rules)
def extend() -> ResponseReturnValue:
    student, extension = _student(), None
    if "excused" in request.form:
        extension = Extension(deadline=None)
    elif "end" not in request.form:
        if not (until := forms.text("until")):
            raise UserError("Give the student's own deadline, or tick “No deadline”.")
        extension = Extension(deadline=assignments.read_deadline(record(), until))
    assignments.extend(record(), assignment().name, student, extension, who=who())
    return forms.done(".rules", f"{student} has {'an' if extension else 'no'} extension.")


@pages.post(f"{_RULES}/groups")
@forms.refused_on(rules)
def set_groups() -> ResponseReturnValue:
    if not (group_list := forms.kept_file("groups")) and "end" not in request.form:
        raise UserError("Choose the list of groups first.")
    members = read_groups(group_list.data) if group_list else {}
    notices = groups.set_groups(record(), assignment().name, members, confirmed=forms.confirmed(), who=who())
    return forms.done(".rules", "The groups are saved." if members else "There are no groups now.", *notices)


def _edited(*names: str) -> list[str]:
    """The fields that differ from what the page showed, so that saving undoes no colleague's change to the others."""
    return [name for name in names if forms.text(name) != forms.text(f"was-{name}")]


def _attempts(text: str) -> int | None:
    if text and not (text.isascii() and text.isdigit() and 0 < int(text) <= 10_000):
        raise UserError(f"Attempts must be a whole number from 1 to 10,000, or empty for no limit, not {text[:20]!r}.")
    return int(text) if text else None


def _student() -> Person:
    key = forms.text("student")
    student = identity.by_key(record(), key)
    if student is None or student.is_staff:
        raise UserError(f"No student has the id {key!r}. Choose one from the list.")
    return student


@functools.cache
def _zones() -> list[str]:
    return sorted(available_timezones())
