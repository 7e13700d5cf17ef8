"""Asking a person for their review, in the way that their terminal allows."""

from gates.repo.git import Repo
from gates.review.report import Report
from gates.screen.assignment import Assignment
from gates.screen.questions import ask_questions


def ask_person(repo: Repo, assignment: Assignment, plain: bool) -> Report:
    """Its findings start with the earlier ones. Raises Refused if they sign nothing."""
    return ask_questions(repo, assignment)
