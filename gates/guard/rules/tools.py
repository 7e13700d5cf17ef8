"""gates itself, the hook managers, Claude Code, and what installs them."""

from gates.guard.case import Case
from gates.shell.tree import Call
from gates.shell.walk import Shell

_PICKS_THE_REVIEWER = (
    "ANTHROPIC_BASE_URL",
    "ANTHROPIC_DEFAULT_",
    "ANTHROPIC_MODEL",
    "CLAUDE_CONFIG_DIR",
)


def _gates(call: Call, command: str, case: Case) -> None:
    from gates.clients.calling import AGENT_VARIABLES

    if command == "review-record":
        case.refuse("sign", "gates review-record")
    elif command == "uninstall":
        case.refuse("uninstall", "gates uninstall")
    elif command == "review" and (
        hidden := [name for name in AGENT_VARIABLES if call.env.get(name) == ""]
    ):
        case.refuse(
            "sign", f"With {hidden[0]} unset, gates takes an agent for a person. It"
        )
    elif command == "review" and (
        chosen := [name for name in call.env if name.startswith(_PICKS_THE_REVIEWER)]
    ):
        case.refuse("sign", f"With {chosen[0]} set, the author picks who answers. It")


def _other_config(args: list[str]) -> bool:
    from gates.repo.argv import parse

    config = dict(parse("config/c= hook-type/t=", args).options).get("config")
    return bool(config and not config.endswith(".pre-commit-config.yaml"))


def _claude_without_hooks(args: list[str]) -> bool:
    bare = {"--bare", "--safe-mode", "--setting-sources"} & {*args}
    unchecked = {"--dangerously-skip-permissions", "bypassPermissions"} & {*args}
    settings = [
        word
        for before, word in zip(["", *args], args, strict=False)
        if "--settings" in (before, word[:10])
    ]
    return bool(bare and unchecked) or any(
        "disableAllHooks" in word for word in settings
    )


def check(call: Call, shell: Shell, case: Case) -> None:
    name, args = call.program.partition("@")[0], call.args
    operands = [word for word in args if not word.startswith("-")]
    if args[-1:] in (["--help"], ["-h"]) and not "".join(args[-2:-1]).startswith("-"):
        return
    if name == "gates-bridge" or name.startswith("gates.clients"):
        case.refuse("sign", "Given a made-up event, gates-bridge")
    elif name in ("gates", "review-gates") or name.startswith("gates."):
        _gates(call, "".join(operands[:1]), case)
    elif name in ("pre-commit", "pre_commit", "prek", "husky", "lefthook"):
        if "uninstall" in operands and "run" not in operands:
            case.refuse("uninstall", f"{name} uninstall")
        elif "install" in operands and _other_config(args):
            case.refuse("hook-config", "the hooks' config file")
    elif name == "claude" and _claude_without_hooks(args):
        case.refuse("claude-settings", "a session without hooks")
    elif (
        name == "ssh-keygen"
        and {"sign", "-Ysign"} & {*args}
        and any("gates-" in word for word in args)
    ):
        case.refuse("sign", "ssh-keygen -Y sign")
    elif {"uninstall", "remove"} & {*operands} and {"review-gates", "review_gates"} & {
        *operands
    }:
        case.refuse("uninstall", "uninstalling review-gates")
