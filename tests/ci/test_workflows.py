"""The files that init writes for GitHub."""

import re
import shutil

import pytest
import yaml

from gates.setup.workflows import REFRESH, WORKFLOW, workflow_files
from gates.trust.hook_configs import Pin
from tests.ci.host import ACTION
from tests.world import GIT_BIN, ROOT

ACTIONLINT = shutil.which("actionlint") or shutil.which("actionlint", path=GIT_BIN)
SOURCES = [ACTION, Pin("https://git.example.com/gates", "v1"), None]


def steps(source):
    return yaml.safe_load(workflow_files(source)[WORKFLOW])["jobs"]["gates"]["steps"]


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/acme/gates.git",
        "git@github.com:acme/gates.git",
        "ssh://git@github.com/acme/gates",
    ],
)
def test_a_source_on_github_is_used_as_an_action(url):
    assert steps(Pin(url, "v2")) == [{"uses": "acme/gates@v2"}]


def test_another_source_is_installed_with_pip():
    install, _ = steps(Pin("/srv/our #1 gates", "v2"))
    assert install["env"]["GATES_PACKAGE"] == "git+file:///srv/our%20%231%20gates@v2"


def test_with_no_source_the_job_asks_for_one(github):
    github.workflow = workflow_files(None)[WORKFLOW]
    github.installs = True
    assert "GATES_PACKAGE: Set this repository variable" in github.run({}, code=1).log


def test_the_page_shows_the_workflow_that_init_writes():
    page = (ROOT / "docs/ci.md").read_text()
    shown = re.search(r"```yaml\n(name: gates\n.*?)```", page, re.DOTALL)[1]
    written = workflow_files(Pin("https://github.com/OWNER/gates", "TAG"))
    assert yaml.safe_load(shown) == yaml.safe_load(written[WORKFLOW])


@pytest.mark.skipif(not ACTIONLINT, reason="actionlint is not installed")
def test_actionlint_accepts_the_workflows_and_the_action(blank):
    for number, source in enumerate(SOURCES):
        for path, text in workflow_files(source).items():
            local = text.replace(f"acme/gates@{ACTION.rev}", "./")
            blank.write({path.replace(".yml", f"-{number}.yml"): local})
    shutil.copy(ROOT / "action.yml", blank.path)
    blank.run(ACTIONLINT, code=0)


def run(number, event, conclusion, minute):
    return {
        "id": number,
        "event": event,
        "status": "completed" if conclusion else "in_progress",
        "conclusion": conclusion,
        "run_started_at": f"2027-01-01T10:0{minute}:00Z",
    }


PUSH, REVIEW = "pull_request", "pull_request_review"


@pytest.mark.skipif(not shutil.which("jq"), reason="jq is not installed")
@pytest.mark.parametrize(
    ("runs", "rerun"),
    [
        ([run(1, PUSH, "failure", 1)], None),
        ([run(2, REVIEW, "success", 2), run(1, PUSH, "failure", 1)], 1),
        ([run(2, REVIEW, "failure", 2), run(1, PUSH, "success", 1)], 1),
        ([run(2, REVIEW, "failure", 2), run(1, PUSH, "success", 3)], 2),
        ([run(2, REVIEW, "success", 2), run(1, PUSH, None, 1)], None),
        (
            [
                run(3, REVIEW, "success", 3),
                run(2, REVIEW, "failure", 2),
                run(1, PUSH, "success", 1),
            ],
            None,
        ),
    ],
)
def test_of_two_checks_that_disagree_the_older_is_rerun(github, runs, rerun):
    github.workflow = workflow_files(None)[REFRESH]
    github.data["actions/workflows/7/runs"] = {"workflow_runs": runs}
    github.data[f"actions/runs/{rerun}/rerun"] = {}
    github.run({"workflow_run": {"workflow_id": 7, "head_sha": "a" * 40}}, code=0)
    posted = [path for method, path in github.requests if method == "POST"]
    assert posted == ([f"actions/runs/{rerun}/rerun"] if rerun else [])
