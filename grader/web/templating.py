"""The filters and functions that templates use. Answers, code and figures are shown with the report's own macros."""

from datetime import UTC, datetime

from flask import Flask, render_template
from jinja2 import ChoiceLoader, StrictUndefined
from markupsafe import Markup

from grader.course.model import HandIn, Person
from grader.course.model.lateness import instant
from grader.given import filled
from grader.report import markdown
from grader.report.pages import TEMPLATES as REPORT_TEMPLATES
from grader.report.text import visible
from grader.web import forms, site


def install(app: Flask) -> None:
    app.jinja_options = {
        "undefined": StrictUndefined,
        "finalize": _shown,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.context_processor(forms.refusal)
    templates = app.jinja_env
    assert templates.loader and REPORT_TEMPLATES.loader
    templates.loader = ChoiceLoader([templates.loader, REPORT_TEMPLATES.loader])
    templates.filters.update(
        REPORT_TEMPLATES.filters, filled=filled, markdown=markdown, time=_time, handed_in=_handed_in
    )
    templates.filters.update(since_epoch=lambda seconds: datetime.fromtimestamp(seconds, UTC))
    templates.globals.update(
        REPORT_TEMPLATES.globals,
        site=site.site,
        course=site.course,
        assignment=site.assignment,
        label=site.label,
        names_shown=site.names_shown,
        text_chars=forms.TEXT_CHARS,
        now=lambda: datetime.now(UTC),
    )


def render_around(page: str, template: str, **values: object) -> str:
    """Render a template that shows a whole page of `grader.report` as its `report`."""
    body = page.partition("<body>")[2].rpartition("</body>")[0]
    return render_template(template, report=Markup(body), **values)


def _shown(value: object) -> object:
    """No text that reaches a page holds a control character."""
    return visible(str(value)) if type(value) is str or isinstance(value, Person) else value


def _time(moment: datetime) -> Markup:
    return Markup('<time datetime="{}">{}</time>').format(moment.isoformat("T", "seconds"), site.course().show(moment))


def _handed_in(hand_in: HandIn) -> Markup:
    if (moment := hand_in.receipt.submitted_at) is None:
        return Markup("at an unknown time")
    return _time(instant(moment, site.course(), site.assignment().policy))
