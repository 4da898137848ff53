"""Handing in on the server, groups, and mended copies."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from grader.course.model import ConfirmationNeededError, ConflictError, Extension, Penalty
from grader.course.services import access, assignments, downloads, files, groups, identity, intake, marking, roster
from grader.errors import UserError
from grader.submission import Submission
from tests.course.runs import column
from tests.course.samples import NEW, TA, graded, hand_in, publish, register, regroup, standing, student, totals
from tests.helpers import notebook
from tests.lms.downloads import write_folder

DUE = datetime(2026, 2, 9, 12, tzinfo=UTC)
LATE = DUE + timedelta(hours=1)


def work(code="x = 1"):
    return notebook("## Question a", code, "## Question b", "y = ...")


def send(record, content, key="s01", now=DUE, confirmed=()):
    return intake.hand_in(
        record, "sample", student(record, key), Submission(content), "hw.ipynb", now=now, confirmed=confirmed
    )


def policy(record, **fields):
    assignments.set_policy(record, "sample", **fields, **TA)


def test_a_copy_that_was_only_run_again_uses_no_attempt(record):
    policy(record, attempts=1)
    first, again = send(record, work()), json.loads(work())
    again["cells"][1]["execution_count"] = 7
    assert send(record, json.dumps(again).encode() + b"\n") == (first.hand_in, False)
    with pytest.raises(UserError, match="used all your attempts"):
        send(record, work("x = 2"))


def test_a_then_b_then_a_again_is_a_in_the_files_too(record):
    seen = []
    for code, x in ("x = 1", "right"), ("x = 2", "wrong"), ("x = 1", "right"):
        graded(record, send(record, work(code)).hand_in, x=x)
        files.write(record)
        seen += column(record.folder, "total")
    assert seen == ["6", "0", "6"]


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({"open": False}, "closed"),
        ({"deadline": DUE}, "deadline has passed"),
        ({"deadline": DUE, "penalty": Penalty(percent=100)}, "deadline has passed"),
    ],
)
def test_what_the_policy_refuses(record, fields, refusal):
    policy(record, **fields)
    with pytest.raises(UserError, match=refusal):
        send(record, work(), now=LATE)


def test_a_hand_in_that_could_cost_marks_is_asked_about_first(record):
    policy(record, deadline=DUE, penalty=Penalty(percent=10))
    for content, now, kind in (
        (work(), LATE, "late 10%"),
        (work("x = ..."), DUE, "blank"),
        (notebook("import os"), DUE, "other assignment"),
    ):
        before = standing(record, student(record, "s01").key).hand_in
        with pytest.raises(ConfirmationNeededError) as asked:
            send(record, content, now=now)
        assert (list(asked.value.concerns), standing(record, "s01").hand_in) == ([kind], before)
        assert graded(record, send(record, content, now=now, confirmed=[kind]).hand_in).counts


def test_an_extension_lets_a_student_in_with_no_restart(record):
    policy(record, deadline=DUE)
    assignments.extend(record, "sample", student(record, "s01"), Extension(deadline=LATE), **TA)
    assert send(record, work(), now=LATE).new


def test_three_waiting_hand_ins_hold_up_a_fourth_for_a_while(record):
    for number in range(3):
        send(record, work(f"x = {number}"))
    with pytest.raises(UserError, match="still being graded"):
        send(record, work("x = 9"))
    assert send(record, work("x = 9"), now=LATE).new


def test_a_mended_copy_counts_with_its_deduction_and_the_original_stays(record):
    policy(record, deadline=DUE, penalty=Penalty(percent=50), attempts=2)
    original = graded(record, send(record, work("x = 1 +"), now=LATE, confirmed=["late 50%"]).hand_in, x="broken")
    mended = graded(record, intake.mend(record, original.id, work(), "Removed a plus.", 1, **TA))
    now = standing(record, "s01")
    assert ([step.points for step in now.grade.steps], now.total) == ([6, -1, -2.5], 2.5)
    assert ("Removed a plus." in now.remarks[0], "-x = 1 +\n+x = 1" in intake.changes(record, mended)) == (True, True)
    assert (intake.allowance(record, "sample", now.student).used, send(record, work("x = 1 +")).new) == (1, False)
    with pytest.raises(ConflictError):
        intake.mend(record, original.id, work("x = 5"), "Stale page.", **TA)
    intake.choose(record, original.id, **TA)
    assert totals(record) == [0]


@pytest.mark.parametrize(
    ("content", "reason", "deduction"),
    [(b"text", "Why", 0), (work(), " ", 0), (work(), "Why", -1), (work(), "Why", float("nan"))],
)
def test_a_bad_mending_is_refused(record, content, reason, deduction):
    with pytest.raises(UserError):
        intake.mend(record, send(record, work("x")).hand_in.id, content, reason, deduction, **TA)


def team(record, *keys):
    for key in "s01", "s02", "s03":
        student(record, key)
    return groups.set_groups(record, "sample", {"Team 1": keys}, **TA)


def test_a_group_has_one_hand_in_and_every_member_its_report_and_grade(record):
    team(record, "s01", "S02")
    policy(record, attempts=1, deadline=DUE)
    assignments.extend(record, "sample", student(record, "s02"), Extension(deadline=None), **TA)
    marking.override(record, graded(record, send(record, work(), now=LATE).hand_in), "a", "x", 5, "Nearly.", **NEW)
    publish(record)
    files.write(record)
    assert (column(record.folder, "total"), column(record.folder, "group")) == (
        ["5", "5", ""],
        ["Team 1", "Team 1", ""],
    )
    assert "Handed in for Team 1" in (record.folder / "s02/report.html").read_text()
    assert intake.allowance(record, "sample", student(record, "s02")).left == 0
    assert intake.hand_ins(record, "sample", student(record, "s03")) == []


def test_a_list_of_groups_never_moves_anyones_own_work(record):
    hand_in(record, "s01")
    assert "Handed in alone" in team(record, "s01", "s02")[0]
    assert totals(record) == [6, None, None]
    graded(record, send(record, work(), "s02").hand_in, x="wrong")
    assert "counts for nobody" in groups.set_groups(record, "sample", {}, **TA)[0]
    assert totals(record) == [6, None, None]


@pytest.mark.parametrize("groups_first", [True, False])
def test_a_download_in_a_groups_name_is_the_groups(record, tmp_path, groups_first):
    folder = write_folder(tmp_path / "in", {"team_1.ipynb": work()})
    steps = [lambda: team(record, "s01", "s02"), lambda: downloads.take_in(record, "sample", [folder], **TA)]
    for step in [*(steps if groups_first else steps[::-1]), steps[1]]:
        step()
    graded(record, standing(record, "s01").hand_in)
    assert (totals(record), identity.questions(record)) == ([6, 6, None], [])


@pytest.mark.parametrize(
    ("members", "cause"), [({"A": ["s09"]}, "fits no student"), ({"A": ["s01"], "B": ["s01"]}, "in both")]
)
def test_an_unclear_list_of_groups_changes_nothing(record, members, cause):
    team(record, "s01", "s02")
    with pytest.raises(UserError, match=cause):
        groups.set_groups(record, "sample", members, **TA)
    assert [group.author.name for group in groups.of(record, "sample")] == ["Team 1"]


@pytest.mark.parametrize("ended", [False, True])
def test_groups_that_have_handed_in_change_only_after_a_yes(record, ended):
    team(record, "s01", "s02")
    graded(record, send(record, work()).hand_in)
    assert groups.set_groups(record, "sample", {"Team 1": ["s02", "s01"], "Team 2": ["s03"]}, **TA) == []
    if ended:
        groups.set_groups(record, "sample", {}, **TA)
    swapped, before = {"Team 2": ["s01", "s02"], "Team 1": ["s03"]}, totals(record)
    with pytest.raises(ConfirmationNeededError, match="Team 1 has handed in: s03 would get its work") as asked:
        groups.set_groups(record, "sample", swapped, **TA)
    with pytest.raises(ConfirmationNeededError):
        groups.set_groups(record, "sample", {"Team 1": ["s02"]}, confirmed=asked.value.concerns, **TA)
    assert totals(record) == before
    groups.set_groups(record, "sample", swapped, confirmed=asked.value.concerns, **TA)
    assert totals(record) == [None, None, 6]


@pytest.mark.parametrize("sender", ["s01", "s02"])
def test_an_override_is_not_shed_by_handing_the_same_answer_in_for_a_group(record, sender):
    marking.override(record, hand_in(record, "s01"), "a", "x", 1, "Copied.", **NEW)
    publish(record)
    team(record, "s01", "s02")
    graded(record, send(record, work(), sender).hand_in)
    assert totals(record) == [1, 1, None]


def test_an_override_is_not_shed_by_handing_the_same_answer_in_alone(record):
    team(record, "s01", "s02")
    marking.override(record, graded(record, send(record, work()).hand_in), "a", "x", 1, "Copied.", **NEW)
    publish(record)
    groups.set_groups(record, "sample", {}, **TA)
    graded(record, send(record, work()).hand_in)
    assert totals(record) == [1, None, None]


def test_a_groups_work_stays_on_time_when_the_member_with_the_extension_is_moved(record):
    team(record, "s01", "s02")
    policy(record, deadline=DUE, penalty=Penalty(percent=50))
    assignments.extend(record, "sample", student(record, "s01"), Extension(deadline=LATE), **TA)
    graded(record, send(record, work(), "s02", now=LATE).hand_in)
    regroup(record, {"Team 1": ["s02"]})
    assignments.set_extensions(record, "sample", {"s01": Extension(deadline=LATE)}, **TA)
    assert totals(record) == [None, 6, None]


@pytest.mark.parametrize(
    ("sender", "members", "expected"), [("s02", ["s01", "s02"], [1, 1, None]), ("s01", ["s01"], [6, 1, None])]
)
def test_an_override_goes_with_a_renamed_group_but_not_to_another(record, sender, members, expected):
    team(record, "s01", "s02")
    marking.override(record, graded(record, send(record, work()).hand_in), "a", "x", 1, "Copied.", **NEW)
    publish(record)
    regroup(record, {"Other": members, "Team 1": [key for key in ("s01", "s02") if key not in members]})
    graded(record, send(record, work(), sender).hand_in)
    assert totals(record) == expected


def test_two_members_files_are_flagged_and_a_removed_senders_is_left_out(record, tmp_path):
    team(record, "s01", "s02")
    folder = write_folder(tmp_path / "in", {"s01.ipynb": work(), "s02.ipynb": work("x = 2")})
    downloads.take_in(record, "sample", [folder], **TA)
    assert "no time shows" in standing(record, "s01").flags[0].message
    roster.remove(record, student(record, "s02"), **TA)
    downloads.take_in(record, "sample", [folder], **TA)
    assert [one.key for one in identity.students(record)] == ["s01", "s03"]


def test_an_assignment_that_joins_a_running_course_starts_closed(record):
    listed = student(record, "s01")
    assert register(record, "second").policy.open
    access.issue(record, [listed], **TA)
    assert (register(record, "exam").policy.open, register(record, "second", "2").policy.open) == (False, True)
