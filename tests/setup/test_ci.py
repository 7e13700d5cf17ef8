"""The recipes' own shell steps, in a checkout such as the host would make."""

import re
import shutil

import pytest
import yaml

from tests.setup.helpers import CONFIG
from tests.world import FEATURE, GIT_BIN, PIP_ENV, POLICY, ROOT, Machine

WORKFLOW = ROOT / "gates/setup/templates/ci/github.yml"
GITHUB = yaml.safe_load(WORKFLOW.read_text())["jobs"]["gates"]["steps"][-1]["run"]
GITLAB = yaml.safe_load(
    re.search(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)[1]
)["gates"]
CHOICE = re.search(r"<<'END'\n(.*)\nEND\n", GITHUB, re.DOTALL)[1]
ACTIONLINT = shutil.which("actionlint") or shutil.which("actionlint", path=GIT_BIN)
LOCAL_HOOKS = "repos:\n- {repo: local, hooks: [{id: review-gate}]}\n"


def pinned(url, rev):
    return f"repos:\n- {{repo: '{url}', rev: {rev}, hooks: [{{id: review-gate}}]}}\n"


def test_both_hosts_run_the_same_step():
    assert GITLAB["script"][-1] == GITHUB


@pytest.mark.skipif(not ACTIONLINT, reason="actionlint is not installed")
def test_actionlint_accepts_the_workflow(blank):
    blank.run(ACTIONLINT, WORKFLOW, code=0)


@pytest.mark.parametrize(
    ("base", "tip", "variable", "package"),
    [
        (
            pinned("https://a.example/g", "v1"),
            pinned("https://b.example/g", "v2"),
            "",
            "git+https://a.example/g@v1",
        ),
        (
            None,
            pinned("git@b.example:o/g.git", "v2"),
            "",
            "git+https://b.example/o/g.git@v2",
        ),
        (LOCAL_HOOKS, pinned("https://b.example/g", "v2"), "./chosen", "./chosen"),
        (LOCAL_HOOKS, pinned("https://b.example/g", "v2"), "", ""),
        (
            pinned("https://a.example/g", "v1").replace("review", "push"),
            pinned("b", "v2"),
            "",
            "git+https://a.example/g@v1",
        ),
        ("repos: []\n", pinned("https://b.example/g", "v2"), "", ""),
    ],
    ids=[
        "the base's pin",
        "adoption",
        "local hooks",
        "no answer",
        "only the push gate",
        "adopted with no hooks",
    ],
)
def test_the_version_that_is_chosen(blank, base, tip, variable, package):
    first = blank.commit(base and {CONFIG: base, ".gates/policy.toml": POLICY})
    commits = first, blank.commit({CONFIG: tip, "yaml.py": "raise SystemExit(9)"})
    done = blank.run(
        "python", "-I", "-", *commits, stdin=CHOICE, env={"GATES_PACKAGE": variable}
    )
    assert (done.stdout.strip(), done.returncode) == (package, 0 if package else 1)
    assert package or "GATES_PACKAGE" in done.stderr


def _job(clone, tmp_path, script, env, code):
    runner = Machine(tmp_path / "runner", "runner")
    checkout = runner.clone(clone.path, tmp_path / "checkout", "--no-local")
    env = {**PIP_ENV, **env, "TMPDIR": str(runner.home)}
    return checkout.run(
        "bash", "-e", "-c", script, env=env, code=code, timeout=900
    ).output


def test_github_fails_an_unreviewed_pull_request(blank, tmp_path, published):
    blank.gates("init", "--repo", published[0], "--rev", published[1], "--ci", "github")
    blank.commit()
    blank.git("switch", "-qc", "feature")
    tip = blank.commit(
        {
            **FEATURE,
            CONFIG: pinned("file:///nowhere", "v9"),
            "venv.py": "raise SystemExit(9)",
        }
    )
    env = {"BASE": "refs/remotes/origin/main", "TIP": tip, "GITHUB_ACTIONS": "true"}
    log = _job(
        blank,
        tmp_path,
        GITHUB,
        {**env, "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")},
        code=1,
    )
    assert "::error" in log
    assert tip[:7] in (tmp_path / "summary").read_text()


def test_gitlab_passes_the_merge_request_that_adopts_gates(blank, tmp_path, published):
    blank.commit({"README.md": "# App\n"})
    blank.git("switch", "-qc", "feature")
    blank.gates("init", "--repo", published[0], "--rev", published[1])
    blank.commit()
    blank.stage(FEATURE)
    blank.approve()
    env = {
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        "CI_COMMIT_SHA": blank.commit(),
    }
    assert "none lacks a review" in _job(
        blank, tmp_path, "\n".join(GITLAB["script"]), env, code=0
    )


def test_gitlab_takes_the_base_from_the_target_project_not_from_the_fork(
    blank, bob, tmp_path
):
    base = blank.commit()
    fork = bob.clone(blank.path, tmp_path / "fork")
    env = {
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        "CI_COMMIT_SHA": fork.commit(FEATURE),
        "CI_PROJECT_ID": "2",
    }
    env |= {
        "CI_MERGE_REQUEST_PROJECT_ID": "1",
        "CI_MERGE_REQUEST_PROJECT_URL": blank.path.as_uri(),
    }
    script = "\n".join([*GITLAB["script"][:-1], 'echo "base $BASE"'])
    assert f"base {base}" in _job(fork, tmp_path, script, env, code=0)
