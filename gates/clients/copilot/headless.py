"""A reviewer as `copilot`, with only the tools that read."""

import functools
from pathlib import Path

from gates.clients.copilot import CLIENT
from gates.clients.headless import failure, json_lines, make_inert, total
from gates.clients.hook_entries import parse_leniently, table_in
from gates.clients.installing import text_at
from gates.clients.project import Project
from gates.review.asking import Ask, Question, Reply, run_reviewer
from gates.system.ancestors import ancestors
from gates.system.processes import Finished, project_environment
from gates.system.temporary import private_folder
from gates.trust.record import Usage

_COMMAND = (
    "copilot --agent gates-reviewer --available-tools=view,grep,glob "
    "--no-custom-instructions --disable-builtin-mcps --no-ask-user "
    "--disallow-temp-dir --output-format json"
)
_AGENT = "---\nname: gates-reviewer\ndescription: Reviews a change\n---\n\n"
# Copilot loads these if the user trusts a folder above the checkout.
_OBEYED = (".claude", ".github", ".agents", ".mcp.json")
_PROVIDER = "COPILOT_PROVIDER_"


def _environment() -> dict[str, str]:
    """Copilot keeps its provider's variables from its shell.

    Without them the reviewer would send the code to GitHub, and not where the user's
    own Copilot sends it. So they are taken from the Copilot that runs this shell, and
    go only to the reviewer.
    """
    env = project_environment()
    env.pop("COPILOT_ALLOW_ALL", None)  # It would trust the checkout.
    if "COPILOT_CLI" not in env:
        return env
    for process in ancestors():
        above = process.environment
        if f"{_PROVIDER}BASE_URL" in above:
            env |= {name: above[name] for name in above if name.startswith(_PROVIDER)}
        if "COPILOT_CLI" not in above:
            break
    return env


def _reply(done: Finished, usage_text: str) -> Reply:
    last = {
        each.get("type"): table_in(each, "data") for each in json_lines(done.stdout)
    }
    if done.code or "assistant.message" not in last:
        error = last.get("session.error", {})
        complaint, status = str(error.get("message", "")), error.get("statusCode")
        raise failure(done, CLIENT.title, "copilot login", complaint, status)
    usage = Usage(milliseconds=round(done.seconds * 1000))
    models = table_in(parse_leniently(usage_text), "modelMetrics").values()
    if tokens := [table_in(model, "usage") for model in models]:
        usage = usage._replace(
            input_tokens=total(tokens, "inputTokens"),
            output_tokens=total(tokens, "outputTokens"),
        )
    message = last["assistant.message"]
    return Reply(str(message.get("content", "")), usage, message.get("model"))


def _ask(top: str, env: dict[str, str], question: Question) -> Reply:
    prompt = question.prompt + make_inert(question.checkout, _OBEYED)
    with private_folder(outside=top) as folder:
        agent = Path(folder, ".github/agents/gates-reviewer.agent.md")
        agent.parent.mkdir(parents=True)
        agent.write_text(_AGENT + question.spec.role, "utf-8")
        usage_file = f"{folder}/usage.json"
        argv = [*_COMMAND.split(), "--add-dir", folder]
        argv += ["--usage-output-file", usage_file]
        if question.spec.model:
            argv.append(f"--model={question.spec.model}")
        return _reply(run_reviewer(argv, question, prompt, env), text_at(usage_file))


def runner(project: Project) -> Ask:
    return functools.partial(_ask, project.repo.top, _environment())
