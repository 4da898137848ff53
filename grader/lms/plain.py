"""Read a class's folder in which no name follows an LMS's pattern.

1. Each notebook or archive is a student's, and so is each folder that holds one.
2. A document, a script or another folder stands for a student who handed in no notebook. That is unless it bears a
   student's name, a notebook imports it, or it is the class's own, such as a README.
"""

import re
from dataclasses import replace

from grader.lms.companions import DOCUMENT, imported, is_module
from grader.lms.files import ARCHIVE_SUFFIX, File
from grader.lms.layouts import Attempt, Owner, attempt_of, entries_of
from grader.lms.names import composed
from grader.lms.notebooks import NOTEBOOK_SUFFIX, code_in, is_misnamed_notebook, may_hold_work
from grader.text import folded

_NO_STUDENT = re.compile(r"index\.html?|readme\..*|data|__init__\.py", re.IGNORECASE)


def plain_attempts(files: list[File], above: tuple[str, ...]) -> list[Attempt]:
    work = [file for file in files if len(file.parts) == 1 and may_hold_work(file)]
    entries = entries_of([file for file in files if len(file.parts) > 1 or not may_hold_work(file)])
    folders = {name: inside for name, inside in entries.items() if any(map(may_hold_work, inside))}
    taken = {folded(stem(file.name)) for file in work} | set(map(folded, folders))
    unowned = {name: inside for name, inside in entries.items() if not {folded(name), folded(stem(name))} & taken}
    modules = [file for inside in unowned.values() if _is_importable(inside) for file in inside if is_module(file)]
    helpers = {module.parts[0] for file in work if modules for module in imported(code_in(file), modules)}

    attempts = [loose_attempt(file, modules, above) for file in work]
    one_folder_each = len(folders) >= len(work)
    for name, inside in unowned.items():
        if name in helpers or not may_be_student(inside):
            continue
        if len(inside[0].parts) == 1 and folded(stem(name)) not in taken:
            attempts.append(loose_attempt(inside[0], [], above))
            taken.add(folded(stem(name)))
        elif len(inside[0].parts) > 1 and (one_folder_each or any(DOCUMENT.search(file.name) for file in inside)):
            folders[name] = inside
    for name, inside in folders.items():
        path = "/".join([*above, name])
        attempts.append(attempt_of(Owner(composed(name), composed(name), composed(path)), path, inside, None))
    if len(attempts) == len(work) == 1:  # With nobody else here, the data is this student's too.
        return [replace(attempts[0], nearby=[file for inside in entries.values() for file in inside])]
    return attempts


def loose_attempt(file: File, nearby: list[File], above: tuple[str, ...] = ()) -> Attempt:
    """A file that is a hand-in by itself."""
    path, name = "/".join([*above, file.name]), stem(file.name)
    return Attempt(Owner(name, name, composed(path)), [file], {file.name: path}, nearby=nearby)


def may_be_student(entry: list[File]) -> bool:
    """Whether a file or folder with no notebook could stand in for a student's."""
    top, *below = entry[0].parts
    if _NO_STUDENT.fullmatch(top) or any(file.name == "gradebook.sqlite" for file in entry):
        return False
    return bool(below or DOCUMENT.search(top) or is_module(entry[0]) or is_misnamed_notebook(entry[0]))


def stem(name: str) -> str:
    """A printed notebook keeps its suffix inside the name, as in "s01.ipynb - Colab.pdf"."""
    suffix = NOTEBOOK_SUFFIX.search(name) or ARCHIVE_SUFFIX.search(name) or re.search(r"(?i)\.ipynb\b|\.[^.]*\Z", name)
    return composed(name[: suffix.start()] if suffix else name)


def _is_importable(entry: list[File]) -> bool:
    """A module or a package. Any other folder of scripts may be another student's."""
    return any(file.parts[1:] in ((), ("__init__.py",)) for file in entry)
