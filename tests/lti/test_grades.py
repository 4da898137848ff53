"""What reaches the LMS's gradebook, whatever fails on the way."""

from datetime import UTC, datetime, timedelta

import pytest
from flask import redirect, request

from grader.course.model import Penalty, Version
from grader.course.services import marking, outbox, queue
from grader.course.services.grades import Grades
from grader.grading import unreadable
from grader.lti.services import Services
from grader.results import Hold
from tests.course.samples import regroup
from tests.lti.conftest import COLUMN
from tests.web.sites import ONE, OUTLINES, work


@pytest.fixture
def course(course, later):
    course.served.site.background.stop()
    course.enrol("s1", "s2")
    return course


def answer_scores(course, *answers):
    """The LMS gives these answers to the next scores."""
    waiting = list(answers)
    course.lms.interfere = lambda: waiting.pop(0) if waiting and request.endpoint == "scores" else None


def test_a_grade_is_pending_until_it_is_published_and_follows_each_change(course, later):
    def sent():
        course.sync()
        later()
        course.sync()
        return course.lms.points("s1")

    served, staff = course.served, course.served.staff()
    hand_in = served.hand_in("s1", text="Words")
    assert sent() == "PendingManual"
    staff.submit(f"{ONE}/mark/a/{hand_in.id}", item="idea")
    assert sent() == "PendingManual"
    staff.submit(f"{ONE}/publish")
    assert sent() == 9
    staff.submit(f"{ONE}/hand-ins/{hand_in.id}/questions/a", **{"score-x": "2", "reason-x": "Copied"})
    assert sent() == 9
    staff.submit(f"{ONE}/publish")
    assert sent() == 5
    served.revise("21")
    assert sent() == 5
    served.store(hand_in, text="Words")
    assert sent() == 5
    served.set_policy(deadline=datetime.now(UTC) - timedelta(days=1), penalty=Penalty(percent=10))
    assert sent() == 4.5
    served.hand_in("s1", text="Other words")
    assert sent() == "PendingManual"
    assert course.lms.points("s2") is None
    assert len(course.lms.accepted) == 5
    assert {one.get("scoreMaximum") for one in course.lms.accepted} == {10, None}


def test_held_and_unreadable_work_is_pending_and_a_real_zero_is_a_zero(course, later):
    course.enrol("s3")
    course.served.hand_in("s1", held=Hold(cause="package", subject="plotly", error="No module"))
    course.served.hand_in("s2", x="wrong")
    course.served.student("s3").hand_in(work())
    queue.store(
        course.record, course.served.hand_ins("s3")[0].job, Version("1", "1"), unreadable(OUTLINES["one"], "A PDF.")
    )
    course.sync()
    assert [course.lms.points(user) for user in ("s1", "s2", "s3")] == ["PendingManual", 0, "PendingManual"]
    [flag] = Grades(course.record, "one").of(course.person("s3")).flags
    marking.dismiss(course.record, course.served.hand_ins("s3")[0], flag.key, who="t")
    later()
    course.sync()
    assert course.lms.points("s3") == 0


def test_each_member_gets_the_group_s_grade_and_it_is_taken_back_from_one_who_is_moved(course, later):
    regroup(course.record, {"Team": ["s1", "s2"]}, "one")
    course.served.hand_in("s1")
    course.sync()
    assert [course.lms.points(user) for user in ("s1", "s2")] == [6, 6]
    regroup(course.record, {"Team": ["s1"]}, "one")
    later()
    course.sync()
    assert [course.lms.points(user) for user in ("s1", "s2")] == [6, "NotReady"]


def type_in_the_lms(course, user, points):
    stamp = (datetime.now(UTC) - timedelta(seconds=5)).isoformat()
    course.lms.scores["1", user] = {"scoreGiven": points, "scoreMaximum": 10, "timestamp": stamp}


@pytest.mark.parametrize("change", ["regrade", "unmarked", "moved"])
def test_only_a_new_number_replaces_a_grade_that_was_typed_in_the_lms(course, later, change):
    regroup(course.record, {"Team": ["s1", "s2"]}, "one")
    hand_in = course.served.hand_in("s1")
    course.sync()
    type_in_the_lms(course, "s2", 8)
    if change == "regrade":
        course.served.revise("21")
        course.sync()
        later()
        course.sync()
        course.served.store(hand_in)
    elif change == "unmarked":
        course.served.hand_in("s1", text="Words")
    else:
        regroup(course.record, {"Team": ["s1"]}, "one")
    for _ in range(2):
        course.sync()
        later()
    assert course.lms.points("s2") == 8
    assert course.states()["s2"] == ("delivered" if change == "regrade" else "overtaken")
    regroup(course.record, {"Team": ["s1", "s2"]}, "one")
    for x, expected in (("right", 8), ("wrong", 0)):
        course.served.hand_in("s1", x=x, review="Anew")
        course.sync()
        later()
        course.sync()
        assert course.lms.points("s2") == expected


def test_a_leaver_s_grade_that_arrived_is_shown_as_delivered_and_not_sent_again(course):
    course.served.hand_in("s1")
    course.sync()
    del course.lms.members["s1"]
    course.sync()
    assert course.states() == {"s1": "delivered"}
    assert outbox.send_again(course.record, "one", ["delivered"], who="t") == 0


@pytest.mark.parametrize("readable", [True, False])
def test_a_first_pending_empties_a_cell_only_if_staff_say(course, later, readable):
    type_in_the_lms(course, "s1", 0)
    course.lms.interfere = lambda: ("", 403) if request.endpoint == "results" and not readable else None
    course.served.hand_in("s1", text="Words")
    course.sync()
    assert (course.lms.points("s1"), course.states()) == (0, {"s1": "overtaken"})
    course.served.staff().post(f"{ONE}/lms/again", which="overtaken")
    later()
    course.sync()
    assert course.lms.points("s1") == "PendingManual"


def test_a_number_whose_answer_was_lost_is_still_taken_back(course, later):
    course.served.hand_in("s1")
    answer_scores(course, ("", 502))
    course.sync()
    type_in_the_lms(course, "s1", 6)
    course.served.hand_in("s1", text="Words")
    course.sync()
    later()
    course.sync()
    assert course.lms.points("s1") == "PendingManual"


def test_a_column_that_is_there_but_not_listed_keeps_getting_grades(course):
    course.lms.interfere = lambda: [] if request.endpoint == "columns" else None
    course.served.hand_in("s1")
    course.sync()
    assert course.lms.points("s1") == 6


@pytest.mark.parametrize(
    "failure", [("", 500), ("", 503), ("", 429), ("403 Forbidden (Rate Limit Exceeded)", 403), "<p>"]
)
def test_a_failure_is_tried_again_after_a_restart(course, later, failure):
    course.served.hand_in("s1")
    answer_scores(course, failure)
    course.sync()
    assert course.states() == {"s1": "waiting"}
    course.restart()
    later()
    course.sync()
    assert (course.states(), course.lms.points("s1")) == ({"s1": "delivered"}, 6)


def test_a_redirect_is_no_delivery(course):
    course.served.hand_in("s1")
    course.lms.interfere = lambda: redirect("/keys") if request.endpoint == "scores" else None
    course.sync()
    assert course.states() == {"s1": "waiting"}


def test_an_expired_token_is_renewed_at_once(course):
    course.served.hand_in("s1")
    answer_scores(course, ("", 401))
    before = course.lms.calls["token"]
    course.site.sync.step(course.record)
    assert (course.lms.points("s1"), course.lms.calls["token"]) == (6, before + 1)


def test_retry_after_holds_back_every_score(course, later):
    course.served.hand_in("s1")
    course.served.hand_in("s2")
    answer_scores(course, ("", 429, {"Retry-After": "600"}))
    course.sync()
    later()
    course.site.sync.step(course.record)
    assert course.lms.calls["scores"] == 1


def test_a_score_that_waits_is_replaced_by_a_newer_one(course, later):
    course.served.hand_in("s1", x="wrong")
    answer_scores(course, ("", 500))
    course.sync()
    course.served.hand_in("s1")
    later()
    course.sync()
    assert [one["scoreGiven"] for one in course.lms.accepted] == [6]


def test_scores_are_in_order_even_if_the_clock_is_set_back(course, later):
    course.served.hand_in("s1", x="wrong")
    course.sync()
    later(-3600)
    course.served.hand_in("s1")
    course.sync()
    later()
    course.sync()
    assert [one["scoreGiven"] for one in course.lms.accepted] == [0, 6]


@pytest.mark.parametrize("changed", [False, True])
def test_dying_between_the_lms_s_answer_and_the_record_loses_nothing(course, later, monkeypatch, changed):
    def send_and_die(lms, delivery, send=Services.send):
        send(lms, delivery)
        raise SystemExit

    course.served.hand_in("s1")
    with monkeypatch.context() as patch:
        patch.setattr(Services, "send", send_and_die)
        with pytest.raises(SystemExit):
            course.sync()
    if changed:
        course.served.hand_in("s1", x="wrong")
    course.restart()
    later()
    course.sync()
    assert course.states() == {"s1": "delivered"}
    assert [one["scoreGiven"] for one in course.lms.accepted] == ([6, 0] if changed else [6])


@pytest.mark.parametrize("as_canvas", [False, True])
def test_a_newer_grade_in_the_lms_stands_until_staff_say(course, later, as_canvas):
    course.served.hand_in("s1")
    too_old = [({"errors": {"message": "Provided timestamp of 1 before last updated timestamp"}}, 400)] * as_canvas
    answer_scores(course, ("", 503), *too_old)
    course.sync()
    stamp = (datetime.now(UTC) + timedelta(seconds=2)).isoformat()
    course.lms.scores["1", "s1"] = {"scoreGiven": 80, "scoreMaximum": 100, "timestamp": stamp}
    later()
    course.sync()
    staff = course.served.staff()
    assert course.lms.points("s1") == 80
    assert "6 of 10 Changed in the LMS8 was entered there." in staff.read(f"{ONE}/lms")
    staff.post(f"{ONE}/lms/again", which="overtaken")
    later()
    course.sync()
    assert course.lms.points("s1") == 6


@pytest.mark.parametrize("first", [{"x": "wrong"}, {"text": "Words"}])
def test_an_lms_whose_clock_is_ahead_still_gets_the_next_score(course, later, first):
    course.served.hand_in("s1", **first)
    course.sync()
    course.lms.scores["1", "s1"]["timestamp"] = (datetime.now(UTC) + timedelta(seconds=15)).isoformat()
    course.served.hand_in("s1")
    for _ in range(5):
        course.sync()
        later()
    assert course.lms.points("s1") == 6


def test_staff_see_a_refusal_and_it_holds_up_nobody_else(course):
    course.served.hand_in("s1")
    course.served.hand_in("s2")
    answer_scores(course, ({"message": "This assignment is still unpublished"}, 422))
    course.sync()
    staff = course.served.staff()
    assert course.states() == {"s1": "refused", "s2": "delivered"}
    assert "still unpublished" in staff.read(f"{ONE}/lms")
    assert "1 not taken by the LMS" in staff.read("/staff")
    staff.post(f"{ONE}/lms/again", which="failed")
    course.sync()
    assert course.lms.points("s1") == 6


def test_a_column_that_is_made_anew_gets_every_grade(course):
    course.served.hand_in("s1")
    course.sync()
    course.lms.columns.clear()
    course.sync()
    assert course.states() == {"s1": "no column"}
    course.lms.link("one", COLUMN)
    course.sync()
    assert course.lms.points("s1", "2") == 6


def test_a_link_without_a_column_gets_one_once(course):
    course.served.hand_in("s1", "two")
    for _ in range(2):
        course.lms.launch("s1", "two")
        course.sync()
    assert [one["resourceId"] for one in course.lms.columns.values()] == ["one", "two"]
    assert (course.lms.points("s1", "2"), course.lms.points("s1", "1")) == (6, None)
    del course.lms.columns["2"]
    course.sync()
    course.lms.launch("s1", "two")
    course.sync()
    assert list(outbox.columns(course.record).values()) == ["one"]
