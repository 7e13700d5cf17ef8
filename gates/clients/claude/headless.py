"""A reviewer as `claude -p`."""

import functools
import json
import tempfile

from gates.clients.claude import CLIENT
from gates.clients.claude.models import PARENTS
from gates.clients.claude.route import route_of
from gates.clients.headless import failure, last_result, total
from gates.clients.hook_entries import Settings, table_in
from gates.clients.project import Project
from gates.review.asking import Ask, Question, Reply, run_reviewer
from gates.system.processes import Finished
from gates.trust.record import Usage

# Read-only, confined to the checkout, and deaf to the hooks, CLAUDE.md, skills and
# servers that the change could hold. It loads no settings, so it is given a route.
_COMMAND = (
    "claude -p --restricted --safe-mode --strict-mcp-config --tools Read,Grep,Glob "
    "--permission-mode dontAsk --no-session-persistence --input-format stream-json "
    "--output-format stream-json --verbose"
)
_INPUT_TOKENS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


def _message(prompt: str) -> str:
    """The client attaches any file that the last block names as `@path`."""
    texts = (prompt, "Review the change in the packet above.")
    blocks = [{"type": "text", "text": text} for text in texts]
    message = {"type": "user", "message": {"role": "user", "content": blocks}}
    return json.dumps(message) + "\n"


def _run(question: Question, settings_path: str) -> Finished:
    spec = question.spec
    argv = [
        *_COMMAND.split(),
        f"--settings={settings_path}",
        f"--max-turns={spec.turns}",
        f"--system-prompt={spec.role}",
        f"--json-schema={json.dumps(question.schema)}",
    ]
    if spec.model not in (None, PARENTS):
        argv.append(f"--model={spec.model}")
    if spec.effort:
        argv.append(f"--effort={spec.effort}")
    done = run_reviewer(argv, question, _message(question.prompt))
    if done.code and b"unknown option '--restricted'" in done.stderr:  # an older client
        argv[argv.index("--restricted")] = "--setting-sources=user"
        done = run_reviewer(argv, question, _message(question.prompt))
    return done


def _usage(result: Settings, seconds: float) -> Usage:
    usage = Usage(milliseconds=round(seconds * 1000))
    models = table_in(result, "modelUsage").values()
    if models:
        usage = usage._replace(
            input_tokens=sum(total(models, key) for key in _INPUT_TOKENS),
            output_tokens=total(models, "outputTokens"),
        )
    if isinstance(dollars := result.get("total_cost_usd"), int | float):
        usage = usage._replace(microdollars=round(dollars * 1e6))
    return usage


def _ask(route: Settings, question: Question) -> Reply:
    # In a private file, since `env` can hold a key and arguments are public.
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(route, file)
        file.flush()
        done = _run(question, file.name)
    result = last_result(done.stdout)
    if done.code or result.get("is_error") or not result:
        complaint = str(result.get("result") or result.get("subtype") or "")
        status = result.get("api_error_status")
        raise failure(done, CLIENT.title, "claude auth login", complaint, status)
    report = result.get("structured_output")
    text = json.dumps(report) if report else str(result.get("result"))
    return Reply(text, _usage(result, done.seconds))


def runner(project: Project) -> Ask:
    return functools.partial(_ask, route_of(project))
