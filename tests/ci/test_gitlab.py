"""The recipe of docs/ci.md, in a clone such as GitLab's runner makes."""

import re

import pytest
import yaml

from tests.world import BIN, FEATURE, PIP_ENV, ROOT, Machine

PAGE = (ROOT / "docs/ci.md").read_text()
RECIPE = yaml.safe_load(re.search(r"```yaml\n(workflow:.*?)```", PAGE, re.DOTALL)[1])
MERGE_REQUEST = {"GITLAB_CI": "true", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}


def job(project, tmp_path, env, code, package=None):
    """With no `package`, the installed gates stands in for the one that pip gets."""
    runner = Machine(tmp_path / "runner", "runner")
    checkout = runner.clone(project.path, tmp_path / "checkout", "--no-local")
    venv = tmp_path / "venv"
    script = [
        line.replace("/tmp/gates", str(venv)) for line in RECIPE["gates"]["script"]
    ]
    if package:
        env = {**env, **PIP_ENV, "GATES_PACKAGE": package}
    else:
        venv.symlink_to(BIN.parent)
        script = script[-1:]
    return checkout.run("bash", "-ec", "\n".join(script), env=env, code=code).output


def test_the_projects_other_jobs_run_in_the_merge_requests_pipeline():
    """Without this rule it would hold our job alone, and failing tests could merge."""
    first = RECIPE["workflow"]["rules"][0]
    assert first == {"if": '$CI_PIPELINE_SOURCE == "merge_request_event"'}
    assert RECIPE["gates"]["rules"] == [first]


@pytest.mark.parametrize(
    "installs", [False, pytest.param(True, marks=pytest.mark.managers)]
)
def test_the_merge_request_that_adopts_gates_passes(blank, tmp_path, installs, request):
    blank.commit({"LICENSE": "MIT\n"})
    blank.git("switch", "-qc", "feature")
    blank.adopt().stage(FEATURE | {"venv.py": "raise SystemExit(9)\n"})
    blank.approve()
    blank.commit()
    package = installs and "git+{}@{}".format(*request.getfixturevalue("package"))
    job(blank, tmp_path, MERGE_REQUEST, code=0, package=package)


def test_the_base_is_the_target_projects_not_the_forks(team, carol, tmp_path):
    fork = carol.clone(team.path, tmp_path / "fork")
    fork.commit(FEATURE)  # on the fork's own main
    env = MERGE_REQUEST | {
        "CI_PROJECT_ID": "2",
        "CI_MERGE_REQUEST_PROJECT_ID": "1",
        "CI_MERGE_REQUEST_PROJECT_URL": team.path.as_uri(),
    }
    assert "src/app.py" in job(fork, tmp_path, env, code=1)


def test_a_branch_pipeline_is_refused(solo, tmp_path):
    assert "no merge request" in job(solo, tmp_path, {"GITLAB_CI": "true"}, code=2)
