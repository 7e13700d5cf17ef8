"""The job in a GitLab merge request pipeline, in the clone that the runner made."""

import os

from gates.ci.judge import judge_for
from gates.repo.fetching import Remote
from gates.repo.git import Repo
from gates.system.errors import UsageError


def run(scratch: str) -> int:
    branch = os.environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
    if not branch:
        raise UsageError(
            "This pipeline has no merge request to judge. Give the job the rule: "
            'if: $CI_PIPELINE_SOURCE == "merge_request_event"'
        )
    # The first is set where the pipeline runs on GitLab's own merge of the two.
    tip = os.environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or "HEAD"
    with Repo() as repo:
        base = Remote(repo, _target_project()).fetch_branch(branch)
        return judge_for(repo, base, scratch).verify(base, tip)


def _target_project() -> str:
    """In a fork's pipeline, `origin` is the fork."""
    if os.environ.get("CI_PROJECT_ID") == os.environ.get("CI_MERGE_REQUEST_PROJECT_ID"):
        return "origin"
    return os.environ["CI_MERGE_REQUEST_PROJECT_URL"]
