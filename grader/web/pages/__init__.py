"""The server's pages. Each module has one group of them, `pages`, which says who may open it."""

import importlib
import pkgutil
from typing import Literal

from flask import Blueprint

from grader.course.model import Person

ASSIGNMENT = "/staff/assignments/<assignment>"
Audience = Literal["anyone", "students", "staff", "instructors"]


class Pages(Blueprint):
    def __init__(self, module: str, audience: Audience, prefix: str | None = None) -> None:
        super().__init__(module.rpartition(".")[2], module, url_prefix=prefix)
        self.audience = audience

    def admits(self, person: Person) -> bool:
        rights = {"students": person.role == "student", "staff": person.is_staff, "instructors": person.manages}
        return rights[self.audience]


def every() -> list[Pages]:
    return [importlib.import_module(f"{__name__}.{module.name}").pages for module in pkgutil.iter_modules(__path__)]
