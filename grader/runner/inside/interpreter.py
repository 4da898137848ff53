"""Run a notebook's cells through IPython, so that a statement that fails costs only what depends on it."""

import ast
import functools
import sys
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure

from grader.runner.inside import effects, habits, printing, statements
from grader.runner.inside.blocks import Guards
from grader.runner.inside.displays import displayed
from grader.runner.inside.eventloop import EventLoop
from grader.runner.inside.failures import Failure, failure, from_exception, line_in, place_of
from grader.runner.inside.files import data_files
from grader.runner.inside.functions import Functions
from grader.runner.inside.names import Names
from grader.runner.inside.output import Output
from grader.runner.inside.recorder import Recorder
from grader.runner.inside.screen import Screen
from grader.runner.inside.shell import Execute, Shell
from grader.runner.inside.steps import Steps
from grader.runner.plan import Plan

_MOST_FAILURES_PER_CELL = 50


class Interpreter:
    def __init__(self, shell: Shell, plan: Plan, steps: Steps, *, can_fork: bool) -> None:
        self._shell, self._plan, self._steps = shell, plan, steps
        self._cells = iter(plan.cells)
        self._lost: dict[str, Failure] = {}
        self.functions = Functions(shell.user_ns, self._lost, can_fork=can_fork)
        self.recorder = recorder = Recorder(plan, steps, shell.user_ns, self.functions.keep)
        self._names = Names(shell.user_ns, self._lost, plan, recorder)
        self._guards, self._loop, self._output = Guards(shell.user_ns), EventLoop(), Output()
        self._screen = Screen(shell, recorder)
        self._under_way: list[tuple[str, int]] = []
        """The step and line of each statement that is running, outermost first."""
        self._shown_errors: list[BaseException] = []
        self._wants: dict[str, Failure] = {}
        """What the running statement has asked for in vain, by message."""

        shell.attach(self)
        shell.display_formatter.format = self._format  # type: ignore[method-assign, union-attr]
        sys.stdout = sys.stderr = self._output
        data_files.note = recorder.note
        habits.install(shell, recorder.note, self._went_without)
        printing.install(recorder.shown)

    def run_cell(self, source: str) -> dict[str, Any]:
        recorder, cell = self.recorder, next(self._cells)
        recorder.begin_cell(cell)
        step = f"{cell.number}:{cell.first_line} cell"
        if skipped := self._steps.begin(step, self._plan):
            self._fail(skipped | self._here(), set(cell.sought) - self._names.bound_in_section)
        else:
            self._under_way = [(step, cell.first_line)]
            self._loop.run(self._shell.run(cell, source))
            self._report_shown_errors()
            self._guards.clear()
        self._screen.end_cell(cell)
        recorder.end_cell()
        self._steps.settle(self._plan)
        if cell.ends_section:
            self.functions.end_section()
            recorder.report["portable"] = self.functions.portable.holds_all
            self._names.bound_in_section.clear()
            recorder.begin_section()
        return recorder.report | {"output": self._output.take()}

    async def run_statement(self, statement: ast.stmt, file: str, execute: Execute) -> None:
        watch = functools.partial(self._watch, file=file)
        if (watched := watch(statement, inner=False)).begin():
            guarded = self._guards.inside(statement, watch)
            printing.watch(guarded)
            watched.end(await execute(guarded))

    def show_error(self, error: BaseException) -> None:
        """Takes an error that Jupyter would show. Widgets and magics show some that they do not raise."""
        if len(self._shown_errors) < _MOST_FAILURES_PER_CELL:
            self._shown_errors.append(error)

    def _watch(self, node: ast.stmt, file: str, *, inner: bool = True) -> "_Statement":
        return _Statement(self, node, file, self._is_stub(node, inner=inner))

    @functools.cached_property
    def _stubs(self) -> set[str]:
        transform = self._shell.input_transformer_manager.transform_cell  # The shell's own would run the student's too.
        given = (part for stub in self._plan.stubs for part in statements.around_errors(stub, transform))
        return {ast.dump(part) for part in given if statements.holds_placeholder(part)}

    def _is_stub(self, statement: ast.stmt, *, inner: bool) -> bool:
        """Inside a block, a bare `...` is only a way to write `pass`."""
        bare = isinstance(statement, ast.Expr)
        if statements.is_blank(statement) and (bare or statements.targets(statement)[0] & self._names.answers):
            return not (bare and inner)
        return statements.holds_placeholder(statement) and ast.dump(statement) in self._stubs

    def begin(self, statement: "_Statement") -> bool:
        """Returns whether the statement is to be run. If not, it has been recorded as failed."""
        node, names = statement.node, self._names
        cell, self.recorder.line = place_of(statement.file, node.lineno) or (0, 0)
        step = f"{cell}:{self.recorder.line} statement {statements.column(node)}"
        if skipped := self._steps.begin(step, self._plan):
            changes = effects.could_change(node, self._shell.user_ns)
            self._fail(skipped | self._here() | {"changes": changes}, names.at_stake([node]))
        elif isinstance(node, statements.Unparsed):
            found = failure("syntax", node.message) | {"exception": node.exception}
            self._fail(found | self._here(), names.at_stake([node]))
        elif statement.is_stub:
            unfilled = failure("stub", "The placeholder has not been filled in")
            self._fail(unfilled | self._here(), statements.targets(node)[0] - names.bound_in_section)
        else:
            self._under_way.append((step, self.recorder.line))
            return True
        return False

    def end(self, statement: "_Statement", error: BaseException | None) -> None:
        if error is None and self._shown_errors and statements.timed_targets(statement.node):
            error = self._shown_errors[-1]  # IPython 8's `%time` shows an error instead of raising it.
        if isinstance(error, MemoryError):
            self._steps.out_of_memory()
        node, self.recorder.line = statement.node, self._under_way[-1][1]
        self._report_shown_errors(but=error)
        wants, self._wants = self._wants, {}
        if error is None:
            self._names.succeed(node)
            for found in wants.values():
                self._note_caught(found | self._here(), node)
        else:
            lost = self._names.stop_partway(node, line_in(statement.file, error) or node.lineno)
            # The `_` of the next cell must not be some older output.
            found = self._failure(error) | {"changes": effects.could_change(node, self._shell.user_ns)}
            self._fail(found, lost | ({"_"} if self._would_show(statement) else set()))
        self._leave()

    def hand_on(self, statement: "_Statement", error: BaseException) -> None:
        """Ends a statement whose error the notebook may catch. It could then take another path than the student saw."""
        found, self._wants = self._failure(error), {}
        if found["kind"] in ("package", "denied") or found.get("detail") in ("not_in_library", "lost_name"):
            self._note_caught(found, statement.node)
        self._leave()

    def _went_without(self, found: Failure) -> None:
        self._wants[found["message"]] = found

    def _note_caught(self, found: Failure, node: ast.stmt) -> None:
        if len(caught := self.recorder.report["caught"]) < _MOST_FAILURES_PER_CELL:
            caught.append(found | {"changes": effects.could_change(node, self._shell.user_ns)})

    def _leave(self) -> None:
        """Hands the blame for what happens next back to the statement, or the cell, around this one."""
        self._under_way.pop()
        self._steps.go_back_to(self._under_way[-1][0], self._plan)

    def _would_show(self, statement: "_Statement") -> bool:
        return statement.node is self._shell.last_statement and isinstance(statement.node, ast.Expr)

    def _here(self) -> dict[str, int]:
        return {"cell": self.recorder.cell.number, "line": self.recorder.line}

    def _failure(self, error: BaseException) -> Failure:
        found = from_exception(error, self._lost, str(data_files.scratch))
        return found if found["cell"] else found | self._here()

    def _report_shown_errors(self, but: BaseException | None = None) -> None:
        errors, self._shown_errors = self._shown_errors, []
        for error in errors:
            if error is not but:
                self._fail(self._failure(error), set())

    def _fail(self, found: Failure, names: set[str]) -> None:
        self._names.lose(names, found)
        if len(failures := self.recorder.report["failures"]) < _MOST_FAILURES_PER_CELL:
            failures.append(found)

    def _format(self, value: Any, *_: Any, **__: Any) -> tuple[dict[str, str], dict[str, Any]]:
        """Takes the place of IPython's formatter, since a report shows only text and pictures."""
        if isinstance(value, Figure):
            self.recorder.take(value)
        if type(value[0] if type(value) is list and value else value).__module__.startswith(("matplotlib", "mpl_")):
            return {}, {}
        self.recorder.shown(value)
        try:
            if isinstance(shown := displayed(value), str):
                return {"text/plain": shown}, {}
            self.recorder.take_image(shown)
        except Exception as error:
            self.show_error(error)
        return {}, {}


@dataclass
class _Statement:
    """One statement of a cell, at the top level or inside a block."""

    interpreter: Interpreter
    node: ast.stmt
    file: str
    is_stub: bool

    def begin(self) -> bool:
        return self.interpreter.begin(self)

    def end(self, error: BaseException | None) -> None:
        self.interpreter.end(self, error)

    def hand_on(self, error: BaseException) -> None:
        self.interpreter.hand_on(self, error)
