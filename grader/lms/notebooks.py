"""A glance into notebooks, to choose among several and to see what one imports. No code is run."""

import ast
import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from grader.limits import NOTEBOOK_BYTES
from grader.lms.files import File, UnreadableError
from grader.notebooks import reading
from grader.notebooks.landmarks import landmark_lines
from grader.runner.inside.statements import is_blank
from grader.text import listed

NOTEBOOK_SUFFIX = re.compile(r"\.ipynb(?:\.json|\.txt)?\Z", re.IGNORECASE)
"""Browsers add the second suffix."""
CHECKPOINTS = ".ipynb_checkpoints"
MOST_COMPARED = 50


@dataclass(frozen=True)
class Choice:
    notebook: File
    note: str = ""
    doubt: str = ""


@dataclass(frozen=True)
class _Glance:
    file: File
    answers: frozenset[str]
    length: int
    content: int
    failure: str


def is_notebook(file: File) -> bool:
    return bool(NOTEBOOK_SUFFIX.search(file.name))


def may_hold_work(file: File) -> bool:
    return is_notebook(file) or file.is_archive


def _cells(notebook: bytes) -> list[tuple[str, str]]:
    """Each cell's type and source, or nothing for a file that is no notebook: the grader says why later."""
    try:
        return [(cell.kind, cell.source) for cell in reading.read_cells(notebook)]
    except reading.UnreadableError:
        return []


def is_misnamed_notebook(file: File) -> bool:
    """One that was saved with another suffix, or none."""
    try:
        return bool(file.name and _cells(file.read(NOTEBOOK_BYTES)))
    except UnreadableError:
        return False


def code_in(file: File) -> str:
    try:
        cells = _cells(file.read(NOTEBOOK_BYTES)) if is_notebook(file) else []
    except UnreadableError:
        return ""
    return "\n".join(source for kind, source in cells if kind == "code")


def may_be_for(file: File, hints: Collection[str]) -> bool:
    """Whether a notebook is this assignment's, answered or blank. So may be an archive, and one that cannot be read."""
    if file.is_archive or not hints:
        return True
    glance = _glance(file, hints, stubs=True)
    return bool(glance.answers) or not glance.length


def choose(notebooks: Sequence[File], hints: Sequence[str]) -> Choice:
    """The notebook that answers most; of equals, the last. Autosaved copies count only if there is no other."""
    saved = [file for file in notebooks if CHECKPOINTS not in file.parts]
    candidates = saved or notebooks
    if len(candidates) > MOST_COMPARED:
        raise UnreadableError(f"The hand-in holds {len(candidates):,} notebooks, past the limit of {MOST_COMPARED}.")
    autosaved = "" if saved else "Only Jupyter's autosaved copy was handed in, which may not be the last version."
    if len(candidates) == 1:
        return Choice(candidates[0], doubt=autosaved)
    glances = [_glance(file, hints) for file in candidates]
    *others, best = sorted(glances, key=lambda one: (not one.failure, len(one.answers), bool(one.length)))
    if not best.answers:
        *others, best = sorted(glances, key=lambda one: (not one.failure, one.length))
    note = f"Of {len(candidates)} notebooks, {best.file.path} was graded, not {listed(o.file.path for o in others)}."
    rivals = [other.file.path for other in others if _is_rival(other, best)]
    doubt = (
        f"{best.file.path} was graded, but {listed(rivals)} may be the one meant, or someone else's." if rivals else ""
    )
    failures = [other.failure for other in others if other.failure]
    return Choice(best.file, note, " ".join(filter(None, [autosaved, doubt, *failures[:3]])))


def _is_rival(other: _Glance, best: _Glance) -> bool:
    if not other.length:
        return True  # It could not be read, so it may hold anything.
    close = 4 * len(other.answers) >= 3 * len(best.answers)
    return other.content != best.content and (close or len(other.answers - best.answers) > 1)


def _glance(file: File, hints: Collection[str], stubs: bool = False) -> _Glance:
    try:
        cells = _cells(file.read(NOTEBOOK_BYTES))
    except UnreadableError as error:
        return _Glance(file, frozenset(), 0, 0, str(error))
    names = {name for kind, source in cells if kind == "code" for name in _answered(source, stubs)}
    names.update(line for _, source in cells for line in landmark_lines(source))
    length = sum(len(source) + 1 for _, source in cells)
    return _Glance(file, frozenset(names.intersection(hints)), length, hash(tuple(cells)), "")


def _answered(source: str, stubs: bool) -> Iterator[str]:
    """The names to which a cell gives something more than a stub or, with `stubs`, anything."""
    python = re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", source)
    python = re.sub(r"\bNone\b", "...", python)  # Starters from other tools hold `x = None`.
    whole = _parsed(python)
    for statement in whole or [found for line in python.splitlines() for found in _parsed(line.strip())]:
        for node in ast.walk(statement):
            if isinstance(node, ast.FunctionDef) and (stubs or not is_blank(node)):
                yield node.name
            elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value and (stubs or not is_blank(node.value)):
                bound = [name for name in ast.walk(node) if isinstance(name, ast.Name)]
                yield from (name.id for name in bound if isinstance(name.ctx, ast.Store))


def _parsed(source: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
