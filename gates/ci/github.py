"""The job on GitHub Actions. It needs no checkout: it fetches what it judges."""

import json
import os
import re
from typing import Any

from gates.ci import merge_queue
from gates.ci.github_api import Api
from gates.ci.judge import Judge, judge_for
from gates.repo.fetching import Remote, empty_repository
from gates.system.errors import UsageError
from gates.system.files import MB, read_text, write_atomically
from gates.trust.github_reviews import APPROVED, CHANGES_REQUESTED, last_base_change

_EVENT_LIMIT = 25 * MB  # GitHub's


class Job:
    def __init__(self, remote: Remote, api: Api, scratch: str) -> None:
        self.remote = remote
        self.api = api
        self.scratch = scratch

    def pull_request(self, pull: dict[str, Any]) -> int:
        """The branch and the tip are the event's: those that the check is shown for."""
        base = self.remote.fetch_branch(pull["base"]["ref"])
        judge = judge_for(self.remote.repo, base, self.scratch)
        return self._verify(judge, base, pull)

    def merge_group(self, group: dict[str, Any]) -> int:
        branch = group["base_ref"].removeprefix("refs/heads/")
        entries = merge_queue.fetch_entries(self.remote, branch, group["head_sha"])
        if not entries:
            print("gates: this merge group is already in its base.")
            return 0
        judge = judge_for(self.remote.repo, entries[0].base, self.scratch)
        for entry in entries:
            print(f"gates: pull request {entry.number}")
            pull = self.api.get(f"pulls/{entry.number}")
            code = self._verify(judge, entry.base, pull)
            if code:
                return code
            merge_queue.check_result(self.remote.repo, entry, pull["head"]["sha"])
        return 0

    def _verify(self, judge: Judge, base: str, pull: dict[str, Any]) -> int:
        tip = pull["head"]["sha"]
        self.remote.fetch(tip)
        reviews = self.api.get_all(f"pulls/{pull['number']}/reviews")
        events = self._events(pull["number"], reviews)
        self.remote.fetch_if_kept(_reviewed_commits(reviews))
        path = os.path.join(self.scratch, "reviews.json")
        write_atomically(path, json.dumps([reviews, events]).encode())
        # The advice repeats the base's name. No tag here can shadow the short one.
        return judge.verify(base.removeprefix("refs/remotes/"), tip, path)

    def _events(self, number: int, reviews: list[dict[str, Any]]) -> list[Any]:
        """They matter only to approvals, which a change of base ends."""
        approvals = [review for review in reviews if review["state"] == APPROVED]
        events = self.api.get_all(f"issues/{number}/events") if approvals else []
        changed = last_base_change(events)
        for review in approvals:
            if review["submitted_at"] <= changed:
                login = (review["user"] or {}).get("login", "a deleted account")
                print(f"gates: {login} approved before the base was changed.")
        return events


def run(scratch: str) -> int:
    event = json.loads(read_text(_variable("GITHUB_EVENT_PATH"), _EVENT_LIMIT))
    if "pull_request" not in event and "merge_group" not in event:
        raise UsageError(
            "This event has no pull request to judge. "
            "Run the job on pull_request, pull_request_review and merge_group."
        )
    name = _variable("GITHUB_REPOSITORY")
    token = os.environ.get("GITHUB_TOKEN", "")
    api = Api(f"{_variable('GITHUB_API_URL')}/repos/{name}", token)
    with empty_repository(os.path.join(scratch, "repo")) as repo:
        remote = Remote(repo, f"{_variable('GITHUB_SERVER_URL')}/{name}", token)
        job = Job(remote, api, scratch)
        if "merge_group" in event:
            return job.merge_group(event["merge_group"])
        return job.pull_request(event["pull_request"])


def _variable(name: str) -> str:
    if not os.environ.get(name):
        raise UsageError(f"{name} is not set. Outside CI, run: gates verify")
    return os.environ[name]


def _reviewed_commits(reviews: list[dict[str, Any]]) -> list[str]:
    decisive = [r for r in reviews if r["state"] in (APPROVED, CHANGES_REQUESTED)]
    commits = {review["commit_id"] or "" for review in decisive}
    return sorted(commit for commit in commits if re.fullmatch("[0-9a-f]+", commit))
