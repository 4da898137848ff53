"""What a regrade does to grades, when staff caused it and when a new grader did."""

import pytest

from grader.course.model import ConflictError
from grader.course.services import marking, queue, upgrades
from tests.course.runs import column, run
from tests.course.samples import NEW, TA, graded, hand_in, mark, publish, register, standing, totals


def test_moves_span_several_regrades_and_leave_out_what_a_person_set(record):
    added = [hand_in(record, key, x="odd") for key in ("s01", "s02")]
    marking.override(record, added[1], "a", "x", 2, "Close.", **NEW)
    publish(record)
    for version in "23":
        register(record, version=version)
        for one in added:
            graded(record, one)
    assert list(map(str, upgrades.take_moves(record, "sample"))) == ["s01: 0 -> 6 (a.x 0 -> 6)"]
    assert upgrades.take_moves(record, "sample") is None


def test_a_new_grader_moves_no_grade_until_staff_agree(record):
    added = [hand_in(record, key, text="k") for key in ("s01", "s02", "s03")]
    mark(record, "K", "idea")
    publish(record)
    register(record, version="2", grader="2")
    assert (len(queue.waiting(record)), totals(record)) == (3, [9, 9, 9])
    graded(record, added[0], text="k", salt="new")
    graded(record, added[1], text="k", salt="new", x="wrong")
    seen = upgrades.pending(record, "sample")
    graded(record, added[2], text="k", salt="new", held="plotly")
    assert (queue.waiting(record), totals(record)) == ([], [9, 9, 9])
    with pytest.raises(ConflictError):
        upgrades.accept(record, "sample", seen.token, **TA)
    listed = run("review", record.folder).output
    assert "  s02: 9 -> 3 (a.x 6 -> 0)\n  s03: 9 -> 3 (a.x 6 -> 0, a.x goes to a person)\n" in listed
    run("review", record.folder, "--accept", listed.split()[-1])
    assert (column(record.folder, "total"), upgrades.pending(record, "sample").moves) == (["9", "3", ""], [])


@pytest.mark.parametrize("upgrade_first", [True, False])
def test_marks_on_replaced_work_reach_the_same_answers_after_an_upgrade(record, upgrade_first):
    marking.override(record, first := hand_in(record, "s01", text="k"), "a", "x", 2, "Copied.", **NEW)
    mark(record, "K", "idea")
    publish(record)
    if upgrade_first:
        register(record, version="2", grader="2")
    second = hand_in(record, "s01", text="k", salt="new" * upgrade_first, review="")
    register(record, version="2", grader="2")
    while jobs := queue.waiting(record):
        assert upgrade_first or totals(record) == [5]
        graded(record, first if jobs[0] == first.job else second, text="k", salt="new")
        assert upgrades.pending(record, "sample").moves == []
    assert (totals(record), standing(record, "s01").flags) == ([5], ())


def test_two_marks_whose_answers_become_alike_both_stand(record):
    added = [hand_in(record, key, text="k", salt=key) for key in ("s01", "s02")]
    mark(record, "Ks01", "idea")
    mark(record, "Ks02", "proof")
    publish(record)
    register(record, version="2")
    for one in added:
        graded(record, one, text="k")
    assert totals(record) == [9, 7]


def test_an_old_prompt_does_not_pass_for_the_students_words(record):
    blank, written = hand_in(record, "s01"), hand_in(record, "s02", text="mine")
    mark(record, "MINE", "idea")
    publish(record)
    register(record, version="2")
    graded(record, blank, text="Find x.")
    graded(record, written, text="Find x.\nmine")
    assert (totals(record), standing(record, "s01").grade.pending) == ([6, 9], 0)


def test_a_regrade_that_finds_more_of_the_students_text_asks_for_another_look(record):
    added = hand_in(record, "s01", text="first")
    mark(record, "FIRST")
    register(record, version="2")
    graded(record, added, text="first\nand the proof")
    now = standing(record, "s01", draft=True)
    assert (now.grade.pending, "A regrade found other text" in now.flags[0].message) == (1, True)
