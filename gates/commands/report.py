"""Show every review of the change with its findings, and the next step.

Exits 1 while a request for changes stands against this version.

Example:
  gates report --branch --sarif > review.sarif
"""

import argparse

from gates.clients.calling import current_reader
from gates.repo.git import Repo
from gates.review import overview, overview_formats
from gates.review import subject as subjects
from gates.review.state import set_aside_unreadable
from gates.system.errors import UsageError

FORMATS = {
    "markdown": overview_formats.as_markdown,
    "json": overview_formats.as_json,
    "sarif": overview_formats.as_sarif,
}


def arguments(parser: argparse.ArgumentParser) -> None:
    output = parser.add_mutually_exclusive_group()
    for name in FORMATS:
        output.add_argument(
            f"--{name}",
            dest="form",
            action="store_const",
            const=name,
            help=f"print {name}, not text",
        )
    subjects.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    with Repo() as repo:
        set_aside_unreadable(repo.common_dir)
        resolved = subjects.resolve(repo, args.amend, args.branch)
        if not resolved.change.files and resolved.branch is None:
            raise UsageError(
                "Nothing is staged. For the last commit's reviews add --amend; "
                "for the branch's, --branch."
            )
        found = overview.gather(repo, resolved, current_reader())
    print(FORMATS.get(args.form, overview_formats.as_text)(found))
    return 1 if found.objects else 0
