"""Asking a person for their review, in the way that their terminal allows."""

import os
import sys

from gates.repo.git import Repo
from gates.review.report import Report
from gates.screen.assignment import Assignment
from gates.screen.questions import ask_questions
from gates.system.errors import Refused


def _can_show_the_screen() -> bool:
    """Textual draws on standard error."""
    is_dumb = os.environ.get("TERM", "") in ("", "dumb", "unknown")
    return not is_dumb and sys.stderr.isatty()


def ask_person(repo: Repo, assignment: Assignment, plain: bool) -> Report:
    """Its findings start with the earlier ones. Raises Refused if they sign nothing."""
    if plain or not _can_show_the_screen():
        return ask_questions(repo, assignment)
    from gates.screen import drafts
    from gates.screen.app import review_on_screen  # Textual takes a while to load.

    with drafts.lock_draft(repo, assignment):
        report = review_on_screen(repo, assignment)
    if report is None:
        raise Refused("Nothing was signed. Run this again to go on where you left off.")
    return report
