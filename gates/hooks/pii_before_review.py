"""What the PII gate would keep out of a commit is not sent to a model either."""

import os

from gates.change.change import Change
from gates.hooks.bypass import skipped_ids
from gates.hooks.commit_gates import pii_gate
from gates.hooks.managers import gates_in_use
from gates.repo.git import Repo
from gates.system.errors import Refused
from gates.trust.hook_names import PII_GATE


def require_no_pii(repo: Repo, change: Change) -> None:
    if PII_GATE in skipped_ids(os.environ):
        return
    passed, message = pii_gate(repo, change)
    if not passed and PII_GATE in gates_in_use(repo):
        raise Refused(f"No reviewer was asked, as it would be sent this.\n\n{message}")
