"""The workflow's own steps, against real repositories and a stand-in for GitHub."""

import pytest

from gates.ci import github_api
from gates.system.errors import Undecided
from tests.ci.host import NAME, TOKEN
from tests.scenes import built_once
from tests.world import FEATURE, PANEL

REFUNDS = {"payments/refunds.py": "def refund(amount):\n    return -amount\n"}


def edit_rate(clone, number, value):
    old = (clone.path / "payments/rates.py").read_text()
    new = old.replace(f"rate_{number} = {number}\n", f"rate_{number} = {value}\n")
    return clone.commit({"payments/rates.py": new})


def commit_as(clone, author, files):
    clone.stage(files)
    clone.git("commit", "-q", "--no-verify", "--author", author, "-m", "Change")


@built_once
def commit_reviewed_feature(shop):
    shop.stage(FEATURE)
    shop.agents_report()
    shop.commit()


def restart(clone, branch, base="main"):
    clone.git("fetch", "-q")
    clone.git("switch", "-qc", branch, f"origin/{base}")


def test_a_fork_needs_one_approval_and_none_of_its_code_runs(github, shop):
    names = ("yaml.py", "venv.py", "sitecustomize.py", "gates/__init__.py")
    traps = dict.fromkeys(names, "raise SystemExit(9)\n")
    commit_as(shop, "Eve <eve@example.net>", FEATURE | traps)
    pull = github.open(shop)
    github.review(pull, "eves-friend")
    github.uses_bash = True
    failed = github.check(pull, code=1)
    assert "::error" in failed.log and PANEL[0] in failed.summary
    assert "gates review-record --branch origin/main\n" in failed.summary
    advice = failed.summary.partition("so ask a maintainer for a review.")[2]
    assert advice.index("alice-gh, bob-gh, dana-gh") < advice.index("gates review ")

    github.review(pull, "dana-gh")
    passed = github.check(pull, code=0)
    assert passed.name == "gates into refs/heads/main"
    assert "dana" in passed.summary and "on GitHub" in passed.summary
    assert {method for method, _ in github.requests} == {"GET"}


def test_a_bots_bump_stays_approved_when_it_rebases_but_not_when_it_changes(
    github, shop
):
    bot = "dependabot[bot] <49699333+dependabot[bot]@users.noreply.github.com>"
    commit_as(shop, bot, {"requirements.txt": "rich==14.0\n"})
    pull = github.open(shop)
    github.review(pull, "bob-gh")

    restart(shop, "other")
    shop.commit({"README.md": "# Shop\n"})
    github.squash(github.open(shop))
    restart(shop, "rebased")
    commit_as(shop, bot, {"requirements.txt": "rich==14.0\n"})
    github.push(pull, shop)
    github.check(pull, code=0)

    shop.git("reset", "-q", "--hard", "HEAD^")
    commit_as(shop, bot, {"requirements.txt": "rich==15.0\n"})
    github.push(pull, shop)
    github.check(pull, code=1)


def test_a_suggestion_committed_on_the_web_is_covered_by_the_approval(github, shop):
    commit_reviewed_feature(shop)
    author = "Alice <1+alice-gh@users.noreply.github.com>"
    commit_as(shop, author, {"src/app.py": "def add(a, b):\n    return b + a\n"})
    pull = github.open(shop)
    summary = github.check(pull, code=1).summary
    assert "src/app.py" in summary and "Have the agents review it" in summary
    github.review(pull, "bob-gh")
    github.check(pull, code=0)


def test_an_author_under_a_no_reply_address_cannot_approve(github, shop):
    commit_as(shop, "Bob <2+bob-gh@users.noreply.github.com>", REFUNDS)
    pull = github.open(shop)
    github.review(pull, "bob-gh")
    assert "approved, as an author" in github.check(pull, code=1).summary


def test_an_emergency_revert_needs_only_an_approval(github, shop):
    commit_reviewed_feature(shop)
    github.squash(github.open(shop))
    restart(shop, "revert")
    shop.git("revert", "--no-commit", "HEAD")
    shop.commit()
    pull = github.open(shop)
    github.check(pull, code=1)
    github.review(pull, "dana-gh")
    github.check(pull, code=0)


def test_a_backport_is_judged_by_its_own_base(github, shop):
    restart(shop, "backport", "release")
    edit_rate(shop, 1, 100)
    pull = github.open(shop, "release")
    github.check(pull, code=1)
    github.review(pull, "bob-gh")
    assert github.check(pull, code=0).name == "gates into refs/heads/release"


def test_a_backport_can_bring_its_records(github, shop):
    commit_reviewed_feature(shop)
    github.squash(github.open(shop))
    restart(shop, "backport", "release")
    shop.commit({"CHANGELOG.md": "1.0.1\n"})
    shop.git("cherry-pick", "origin/main")
    github.check(github.open(shop, "release"), code=0)


def test_an_approval_for_another_base_does_not_count(github, shop):
    edit_rate(shop, 1, 100)
    shop.git("push", "-q", "--no-verify", "origin", "HEAD:refs/heads/unreviewed")
    shop.commit(REFUNDS)
    pull = github.open(shop, "unreviewed")
    github.review(pull, "bob-gh")
    github.retarget(pull, "main")
    assert "approved before the base was changed" in github.check(pull, code=1).log
    github.review(pull, "bob-gh")
    github.check(pull, code=0)


def test_the_last_of_150_reviews_decides(github, shop):
    shop.commit(REFUNDS)
    pull = github.open(shop)
    github.review(pull, "bob-gh")
    for number in range(148):
        github.review(pull, ("bob-gh", "passer-by")[number % 2], "COMMENTED")
    last = github.review(pull, "bob-gh", "CHANGES_REQUESTED", "Refunds twice")
    assert "Refunds twice" in github.check(pull, code=1).summary
    assert github.requests.count(("GET", "pulls/1/reviews")) == 2
    last["state"] = "COMMENTED"
    github.check(pull, code=0)


def test_an_approved_commit_that_github_has_lost_does_not_count(github, shop):
    shop.commit(REFUNDS)
    pull = github.open(shop)
    github.review(pull, "bob-gh")["commit_id"] = "1" * 40
    github.check(pull, code=1)


def test_the_job_never_passes_without_the_reviews(github, shop):
    shop.commit({"README.md": "# Shop\n"})
    pull = github.open(shop)
    github.faults = [403]
    assert "pull-requests: read" in github.check(pull, code=3).log


def test_a_passing_fault_of_the_api_is_tried_again(github, monkeypatch):
    monkeypatch.setattr(github_api, "_SECONDS_BEFORE_RETRY", (0, 0))
    api = github_api.Api(f"{github.url}/api/repos/{NAME}", TOKEN)
    github.data["pulls/1/reviews"], github.faults = [{"id": 1}], [502, 502]
    assert api.get_all("pulls/1/reviews") == [{"id": 1}]
    github.faults = [502] * 3
    with pytest.raises(Undecided, match="502"):
        api.get_all("pulls/1/reviews")


def test_another_event_is_refused(github):
    assert "no pull request" in github.run({"ref": "refs/heads/main"}, code=2).log


class TestMergeQueue:
    def two_approved(self, github, shop):
        """Both edit one file."""
        pulls = []
        for number in (1, 18):
            restart(shop, f"rate-{number}")
            edit_rate(shop, number, 100)
            pulls.append(github.open(shop))
            github.review(pulls[-1], "bob-gh")
        return pulls

    def test_a_queue_of_two(self, github, shop):
        one, two = self.two_approved(github, shop)
        first = github.enqueue(one)
        second = github.enqueue(two, behind=first)
        assert github.check_group(first, code=0).name == "gates into refs/heads/main"
        github.check_group(second, code=0)

        github.origin.git("update-ref", "refs/heads/main", first["head_sha"])
        github.origin.git("update-ref", "-d", first["head_ref"])
        assert "pull request 1" not in github.check_group(second, code=0).log

    def test_the_second_cannot_carry_a_first_that_fails(self, github, shop):
        one, two = self.two_approved(github, shop)
        second = github.enqueue(two, behind=github.enqueue(one))
        github.review(one, "bob-gh", "DISMISSED")
        github.check_group(second, code=1)

    def test_the_group_must_hold_just_what_was_judged(self, github, shop):
        shop.commit({"README.md": "# Shop\n"})
        pull = github.open(shop)
        shop.commit(REFUNDS)
        group = github.enqueue(github.open(shop) | {"number": pull["number"]})
        assert "other than the merge" in github.check_group(group, code=3).log

        github.origin.git("update-ref", "-d", group["head_ref"])
        assert "left the queue" in github.check_group(group, code=3).log


def test_a_conflict_is_explained_in_the_summary(github, shop):
    edit_rate(shop, 1, 100)
    pull = github.open(shop)
    restart(shop, "other")
    edit_rate(shop, 1, 200)
    github.squash(github.open(shop))
    assert "conflicts with its base" in github.check(pull, code=3).summary
