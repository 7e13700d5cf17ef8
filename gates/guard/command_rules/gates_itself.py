"""gates' own programs, what installs them, and the agents that run the bridge."""

from gates.guard.inspection import Inspection
from gates.shell.calls import Call
from gates.shell.walk import Shell
from gates.shell.wrappers import EMPTIED

_PACKAGE_NAMES = ("review-gates", "review_gates")


def _check_review(call: Call, inspection: Inspection) -> None:
    agents = inspection.session.agents
    markers = {name for agent in agents for name in agent.shell_variables}
    choosers = tuple(name for agent in agents for name in agent.reviewer_variables)
    taken_for_person = "gates takes an agent for a person. It"
    if EMPTIED in call.env:
        inspection.report("sign", f"With an empty environment, {taken_for_person}")
    for name, value in sorted(call.env.items()):
        if name in markers and not value:
            inspection.report("sign", f"With {name} unset, {taken_for_person}")
        elif name.startswith(choosers):
            inspection.report(
                "sign", f"With {name} set, the author picks who answers. It"
            )


def _check_gates(call: Call, inspection: Inspection) -> None:
    command = "".join(call.operands[:1])
    if command == "review-record":
        inspection.report("sign", "gates review-record")
    elif command == "uninstall":
        inspection.report("uninstall", "gates uninstall")
    elif command == "review":
        _check_review(call, inspection)


def _check_agent(name: str, call: Call, inspection: Inspection) -> None:
    for agent in inspection.session.agents:
        skips_hooks = agent.skips_hooks
        if name in agent.programs and skips_hooks and skips_hooks(call.args):
            inspection.report(f"{agent.name}-settings", "a session without hooks")


def check(call: Call, shell: Shell, inspection: Inspection) -> None:
    if call.only_shows_help:
        return
    name = call.program.partition("@")[0]
    if name == "gates-bridge" or name.startswith("gates.clients"):
        inspection.report("sign", "Given a made-up event, gates-bridge")
    elif name in ("gates", "review-gates") or name.startswith("gates."):
        _check_gates(call, inspection)
    elif name == "ssh-keygen":
        if call.has("sign", "-Ysign") and "gates-" in " ".join(call.args):
            inspection.report("sign", "ssh-keygen -Y sign")
    elif call.has("uninstall", "remove") and call.has(*_PACKAGE_NAMES):
        inspection.report("uninstall", "uninstalling review-gates")
    else:
        _check_agent(name, call, inspection)
