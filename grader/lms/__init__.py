"""Hand-ins from, and grades back to, learning management systems. `docs/lms.md` describes the formats."""

from grader.lms.feedback import Report, moodle_number, pack_feedback
from grader.lms.folders import Sections, SectionsError
from grader.lms.gradesheet import GradeSheet, Points
from grader.lms.groups import read_groups
from grader.lms.hand_ins import HandIn, find_hand_ins
from grader.lms.table import Table, as_text, read_table

__all__ = [
    "GradeSheet",
    "HandIn",
    "Points",
    "Report",
    "Sections",
    "SectionsError",
    "Table",
    "as_text",
    "find_hand_ins",
    "moodle_number",
    "pack_feedback",
    "read_groups",
    "read_table",
]
