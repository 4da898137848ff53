"""An answer's digest changes exactly when what a marker would judge changes."""

import json

import pytest

from grader.grading import Grader, Options
from grader.limits import PICTURES_PER_QUESTION
from grader.submission import Submission
from tests.helpers import TIGHT_LIMITS, Text, answers
from tests.marking.chain import CHAIN, RIGHT, submission
from tests.marking.test_pictures import encoded, figure

DOUBLED = RIGHT["b"][0]
SCATTER, TEXT = RIGHT["c"]


@pytest.fixture(scope="module")
def grader():
    """With pictures, as where people mark."""
    with Grader(CHAIN, Options(limits=TIGHT_LIMITS)) as grader:
        yield grader


@pytest.fixture(scope="module")
def digests(grader):
    def digests(**changes):
        return {key: answer.digest for key, answer in answers(grader.grade(submission(**changes))).items()}

    return digests


@pytest.fixture(scope="module")
def right(digests):
    return digests()


def changed(before, after):
    assert all([*before.values(), *after.values()])
    return [key for key in before if before[key] != after[key]]


def test_layout_comments_and_other_cells_change_nothing(digests, right):
    setup = [Text("My name"), "import os", RIGHT["setup"][0] + "\n"]
    b = [DOUBLED + "\n\n", "y=doubled( x )  # twice", "print(y)"]
    assert changed(right, digests(setup=setup, b=b, c=["plt.scatter(x, y)\n", Text(TEXT + "\n")])) == []


def test_one_answer_of_a_question_can_change_alone(digests, right):
    assert changed(right, digests(b=[DOUBLED, "y = np.array([2., 4., 12.])"])) == ["b.y"]
    assert changed(right, digests(c=["plt.scatter(x, y)", Text("A line.")])) == ["c.text"]


def test_the_same_words_under_another_plot_are_another_answer(digests, right):
    assert changed(right, digests(b=[DOUBLED, "y = x**2"])) == ["b.y", "c.plot", "c.text"]


def test_a_timing_does_not_change_a_written_answer_but_the_timed_code_does(digests):
    setup = [*RIGHT["setup"], "from time import perf_counter\ndef timed(n):\n    return n * perf_counter()"]
    c = ["took = timed(1)\nprint(f'took {took} s')", "plt.plot([0, took])", "print(id(object()))", TEXT]
    first = digests(setup=setup, c=c)["c.text"]
    assert digests(setup=setup, c=c)["c.text"] == first
    assert digests(setup=[each.replace("n *", "n +") for each in setup], c=c)["c.text"] != first


@pytest.mark.parametrize("form", ["y = {}", "{}", "y = {} +"])
def test_different_broken_work_differs_though_the_error_is_the_same(digests, form):
    one, other = (digests(b=[DOUBLED, form.format(work)], c=[]) for work in ("nmae * x", "nmae + 1"))
    assert changed(one, other) == ["b.y"]


def test_different_unreadable_files_differ(grader):
    one, other = (grader.grade(Submission(content)) for content in (b"%PDF 1", b"%PDF 2"))
    assert answers(one)["a.x"].digest != answers(other)["a.x"].digest


@pytest.fixture(scope="module")
def graded(grader):
    """Question c, where `T` comes from an earlier question."""

    def graded(value, *code, setup="pass", picture=None, files=None, rerun=False):
        setup, b = [*RIGHT["setup"], "from IPython.display import *", setup], [*RIGHT["b"], f"T = {value}"]
        stored = json.loads(submission(setup=setup, b=b, c=[*code, TEXT]).notebook)
        for count, cell in enumerate((cell for cell in stored["cells"] if "outputs" in cell), 1):
            cell["execution_count"] = 99 if rerun and cell["source"] == f"T = {value}" else count
            if picture and cell["source"] in code:
                cell["outputs"] = [figure(picture)]
        return grader.grade(Submission(json.dumps(stored).encode(), files or {})).questions[2]

    return graded


def of(question):
    return {answer.name: answer.digest for answer in question.answers}


@pytest.mark.parametrize(
    "code",
    [
        "plt.axline((0, 2), slope=T)",
        "plt.text(2, 5, f'slope {T}')",
        "plt.legend([f'slope {T}'])",
        "plt.suptitle(T)",
        "plt.fill_between(x, T)",
        "plt.figure().text(.5, .5, T)",
        "plt.savefig('first.png')\nplt.axhline(T)",
        "import PIL.Image\ndisplay(PIL.Image.new('L', (4, 4), 50 * T))",
    ],
)
def test_all_that_a_picture_shows_is_part_of_the_text_and_of_the_plot(graded, code):
    one, other = (of(graded(value, f"{SCATTER}\n{code}")) for value in (3, 4))
    assert changed(one, other) == ["plot", "text"]


@pytest.mark.parametrize(
    "code",
    [
        "print('Date: ', T)",
        "print(f'1:0{T}:00')",
        "print(' ' * T, '*')",
        "assert 0, T",
        "import IPython\nIPython.display.JSON([T])",
    ],
)
def test_all_that_is_printed_is_part_of_the_text(digests, code):
    one, other = (digests(b=[*RIGHT["b"], f"T = {value}"], c=[SCATTER, code, TEXT]) for value in (3, 4))
    assert changed(one, other) == ["c.text"]


def test_rich_displays_are_shown_and_hashed(graded):
    code = "display(Markdown(f'g < {T}'), Math(f'g={T}'), Latex(f'${T}$'), HTML(f'<style>b</style><b>&lt;{T}</b>'))"
    one, other = graded(3, code), graded(4, code)
    assert one.code[0].output.splitlines() == ["g < 3", r"$\displaystyle g=3$", "$3$", "<3"]
    assert of(one)["text"] != of(other)["text"]


def test_rounding_noise_addresses_and_other_work_change_no_picture(graded):
    code = f"{SCATTER}\nplt.plot(x, x / T, np.random.rand(3))\nplt.axhline(T)\nprint(object())\nplt.savefig('a.png')"
    one, other = graded(3, code), graded("3 + 1e-15", code + "\n", setup="spare = [object() for _ in range(99)]")
    assert changed(of(one), of(other)) == []
    assert len(one.pictures) == 1


def test_the_saved_picture_counts_where_it_is_shown(graded):
    one, again, other = (graded(3, SCATTER, picture=encoded((size, 6))) for size in (8, 8, 9))
    assert all(each.pictures[0].saved for each in (one, again, other))
    assert changed(of(one), of(again)) == []
    assert changed(of(one), of(other)) == ["plot", "text"]


def test_running_an_earlier_cell_again_leaves_a_plots_digest(graded):
    one, other = (graded(3, SCATTER, picture=encoded((8, 6)), rerun=rerun) for rerun in (False, True))
    assert (one.pictures[0].saved, other.pictures[0].saved, of(one)["plot"]) == (True, False, of(other)["plot"])


def test_a_timed_figure_goes_by_its_saved_picture_code_and_files(graded):
    code = f"import time\n{SCATTER}\nplt.title(time.time())"
    one, again, other = (graded(3, code, picture=encoded((size, 6))) for size in (8, 8, 9))
    assert of(one) == of(again) != of(other)
    assert of(graded(3, code)) == of(graded(3, code)) != of(graded(3, code, files={"own.py": b"T = 4"}))


def test_a_figure_past_the_limit_goes_by_its_code(graded):
    images = f"import PIL.Image\ndisplay(*[PIL.Image.new('L', (4, 4))] * {PICTURES_PER_QUESTION + 1})"
    one, other = (graded(value, images, f"{SCATTER}\nplt.axhline(T)") for value in (3, 4))
    assert (len(one.pictures), one.answers[0].verdict) == (PICTURES_PER_QUESTION, "correct")
    assert changed(of(one), of(other)) == ["plot", "text"]
