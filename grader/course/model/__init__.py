"""The course's typed values and rules. Nothing here reads or writes."""

from grader.course.model.assignments import Assignment, Course, Extension, Penalty, Policy, Version
from grader.course.model.grade import Cell, Flag, Grade, Standing, Status, Step
from grader.course.model.hand_ins import Answer, HandIn, Job, Mending, Receipt, Scores
from grader.course.model.lateness import Lateness
from grader.course.model.marks import (
    ConfirmationNeededError,
    ConflictError,
    Decision,
    Event,
    Mark,
    MarkDecision,
    Override,
    OverrideDecision,
    Points,
    RegradeRequest,
    RubricItem,
)
from grader.course.model.people import Group, Identity, IdentityQuestion, Link, OutsideId, Person, Role

__all__ = [
    "Answer",
    "Assignment",
    "Cell",
    "ConfirmationNeededError",
    "ConflictError",
    "Course",
    "Decision",
    "Event",
    "Extension",
    "Flag",
    "Grade",
    "Group",
    "HandIn",
    "Identity",
    "IdentityQuestion",
    "Job",
    "Lateness",
    "Link",
    "Mark",
    "MarkDecision",
    "Mending",
    "OutsideId",
    "Override",
    "OverrideDecision",
    "Penalty",
    "Person",
    "Points",
    "Policy",
    "Receipt",
    "RegradeRequest",
    "Role",
    "RubricItem",
    "Scores",
    "Standing",
    "Status",
    "Step",
    "Version",
]
