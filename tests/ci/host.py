"""A stand-in for GitHub on loopback, and a runner for the workflow's own steps.

The repository is private: git and the API answer only to the job's token.
"""

import base64
import json
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

import yaml

from gates.setup.workflows import WORKFLOW, workflow_files
from gates.trust.hook_configs import Pin
from tests.world import BIN, PIP_ENV, ROOT, Clone, Machine

NAME = "acme/shop"
TOKEN = "the-jobs-token"
LOGIN = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
ACTION = Pin("https://github.com/acme/gates", "v1.0.0")
VERIFY_STEP = '"$RUNNER_TEMP/gates/bin/gates" ci\n'


class Check(NamedTuple):
    name: str
    code: int
    log: str
    summary: str


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        url = urlsplit(self.path)
        if self.headers["Authorization"] not in (f"Bearer {TOKEN}", f"Basic {LOGIN}"):
            self.answer(401, b"")
        elif url.path.startswith(f"/api/repos/{NAME}/"):
            self.api(url.path.removeprefix(f"/api/repos/{NAME}/"), parse_qs(url.query))
        else:
            self.git(url)

    do_POST = do_GET

    def answer(self, status, body, headers=()):
        self.send_response(status)
        for name, value in (*headers, ("Content-Length", len(body))):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def api(self, path, query):
        host = self.server.host
        host.requests.append((self.command, path))
        if host.faults:
            return self.answer(host.faults.pop(0), b'{"message": "No"}')
        if path not in host.data:
            return self.answer(404, b'{"message": "Not Found"}')
        found, headers = host.data[path], []
        if isinstance(found, list):
            size = min(100, int(query.get("per_page", [30])[0]))
            page = int(query.get("page", [1])[0])
            if len(found) > page * size:
                link = f"{host.url}/api/repos/{NAME}/{path}?page={page + 1}"
                headers.append(("Link", f'<{link}>; rel="next"'))
            found = found[(page - 1) * size : page * size]
        return self.answer(200, json.dumps(found).encode(), headers)

    def git(self, url):
        origin = self.server.host.origin
        env = origin.machine.env | {
            "GIT_PROJECT_ROOT": str(origin.path),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "PATH_INFO": url.path.removeprefix(f"/{NAME}"),
            "QUERY_STRING": url.query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        done = subprocess.run(
            ["git", "http-backend"], env=env, input=body, capture_output=True
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        self.answer(200, body, [x.split(": ", 1) for x in head.decode().splitlines()])


class GitHub:
    def __init__(self, origin):
        """`origin` is a bare repository."""
        self.origin = origin
        self.data = {}  # the API's answers, by path
        self.faults = []  # statuses to answer with first
        self.requests = []
        self.workflow = workflow_files(ACTION)[WORKFLOW]
        self.variables = {}
        self.installs = False  # whether the step that calls pip is run
        self.uses_bash = False  # also for the step that only runs gates
        self._clock = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.host = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _now(self):
        self._clock += 1
        return f"2027-01-01T10:{self._clock // 60:02}:{self._clock % 60:02}Z"

    def open(self, clone, base="main"):
        """Opens a pull request for HEAD. As from a fork, it has no branch here."""
        number = sum(path.endswith("/events") for path in self.data) + 1
        branch = clone.git("branch", "--show-current")
        pull = {"number": number, "base": {"ref": base}, "head": {"ref": branch}}
        self.data[f"pulls/{number}"] = pull
        self.data[f"pulls/{number}/reviews"] = []
        self.data[f"issues/{number}/events"] = []
        self.push(pull, clone)
        return pull

    def push(self, pull, clone):
        ref = f"refs/pull/{pull['number']}/head"
        clone.git("push", "-q", "--no-verify", self.origin.path, f"+HEAD:{ref}")
        pull["head"]["sha"] = clone.git("rev-parse", "HEAD")

    def review(self, pull, login, state="APPROVED", body=""):
        review = {
            "user": {"login": login},
            "state": state,
            "body": body,
            "commit_id": pull["head"]["sha"],
            "submitted_at": self._now(),
        }
        self.data[f"pulls/{pull['number']}/reviews"].append(review)
        return review

    def retarget(self, pull, base):
        pull["base"]["ref"] = base
        event = {"event": "base_ref_changed", "created_at": self._now()}
        self.data[f"issues/{pull['number']}/events"].append(event)

    def _squashed(self, pull, base):
        tree = self.origin.git("merge-tree", "--write-tree", base, pull["head"]["sha"])
        return self.origin.git("commit-tree", "-m", "Squash", "-p", base, tree)

    def squash(self, pull):
        branch = f"refs/heads/{pull['base']['ref']}"
        self.origin.git("update-ref", branch, self._squashed(pull, branch))

    def enqueue(self, pull, behind=None):
        """Returns the merge group."""
        branch = pull["base"]["ref"]
        base = behind["head_sha"] if behind else self.origin.git("rev-parse", branch)
        ref = f"refs/heads/gh-readonly-queue/{branch}/pr-{pull['number']}-{base}"
        head = self._squashed(pull, base)
        self.origin.git("update-ref", ref, head)
        return {
            "base_ref": f"refs/heads/{branch}",
            "base_sha": base,
            "head_ref": ref,
            "head_sha": head,
        }

    def check(self, pull, code):
        return self.run({"pull_request": pull}, code)

    def check_group(self, group, code):
        return self.run({"merge_group": group}, code)

    def run(self, event, code):
        """Runs the workflow's one job on a new runner, and asserts how it ends."""
        (job,) = yaml.safe_load(self.workflow)["jobs"].values()
        runner = self._runner(event)
        context = {
            "github": {
                "event": event,
                "token": TOKEN,
                "server_url": "https://github.com",
                "action_repository": "acme/gates",
                "action_ref": ACTION.rev,
            },
            "inputs": {"token": TOKEN},
            "vars": self.variables,
        }
        log = ""
        for step in _steps(job):
            if step["name"] == "Install gates" and not self.installs:
                (runner.machine.home / "gates").symlink_to(BIN.parent)
                continue
            env = {k: _filled(v, context) for k, v in step.get("env", {}).items()}
            assert "${{" not in step["run"]  # that would run a branch's name
            done = runner.run(*self._command(step["run"]), env=env)
            log += done.output
            if done.returncode:
                break
        assert done.returncode == code, log
        assert TOKEN not in log and LOGIN not in log
        summary = (runner.machine.home / "summary.md").read_text()
        return Check(_filled(job.get("name", ""), context), code, log, summary)

    def _command(self, script):
        if script == VERIFY_STEP and not (self.installs or self.uses_bash):
            return BIN / "gates", "ci"  # the same, forked from the warm process
        return "bash", "-eo", "pipefail", "-c", script

    def _runner(self, event):
        self._clock += 1
        machine = Machine(self.origin.path.parent / f"runner-{self._clock}", "runner")
        home = machine.home
        (home / ".gitconfig").unlink()
        (home / "event.json").write_text(json.dumps(event))
        (home / "summary.md").touch()
        machine.env |= {
            **(PIP_ENV if self.installs else {}),
            "NO_PROXY": "127.0.0.1",
            "GIT_ALLOW_PROTOCOL": "http:file",
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_API_URL": f"{self.url}/api",
            "GITHUB_EVENT_PATH": str(home / "event.json"),
            "GITHUB_REPOSITORY": NAME,
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_STEP_SUMMARY": str(home / "summary.md"),
            "RUNNER_TEMP": str(home),
            "TMPDIR": str(home),
        }
        return Clone(home, machine)


def _steps(job):
    for step in job["steps"]:
        if "uses" in step:
            assert step["uses"] == f"acme/gates@{ACTION.rev}"
            yield from yaml.safe_load((ROOT / "action.yml").read_text())["runs"][
                "steps"
            ]
        else:
            yield step


def _filled(text, context):
    return re.sub(r"\$\{\{(.*?)\}\}", lambda found: _value(found[1], context), text)


def _value(expression, context):
    """As much of GitHub's expression language as our files use."""
    first, _, rest = (part.strip() for part in expression.partition("||"))
    if call := re.fullmatch(r"format\('(.*)', (.*)\)", first):
        return call[1].format(_value(call[2], context))
    found = context
    for key in first.split("."):
        found = found.get(key, {})
    return str(found or (rest and _value(rest, context)))
