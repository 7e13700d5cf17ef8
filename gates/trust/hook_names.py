"""The ids of our hooks, and the files in which hook managers keep them.

The bridge loads this on every call, so it imports nothing.
"""

AGENTS_GATE = "agents-gate"
PII_GATE = "pii-gate"
REVIEW_GATE = "review-gate"
PUSH_GATE = "push-gate"
COMMIT_GATES = "commit-gates"  # the hook that runs all of GATES_AT_COMMIT
GATES_AT_COMMIT = (AGENTS_GATE, PII_GATE, REVIEW_GATE)
HOOK_IDS = (COMMIT_GATES, *GATES_AT_COMMIT, PUSH_GATE)

PRE_COMMIT = "pre-commit"
PRE_PUSH = "pre-push"
GIT_HOOKS = (PRE_COMMIT, PRE_PUSH)
# lefthook runs commands in the order of their names, and the commit gates go last.
LEFTHOOK_JOBS = {PRE_COMMIT: f"zz-{COMMIT_GATES}", PRE_PUSH: PUSH_GATE}

PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
PREK_CONFIG = "prek.toml"
# Of each of these three lists, a manager reads the first file that exists.
FRAMEWORK_CONFIGS = (PREK_CONFIG, PRE_COMMIT_CONFIG, ".pre-commit-config.yml")
LEFTHOOK_CONFIGS = tuple(
    name + extension
    for extension in (".yml", ".yaml", ".json", ".jsonc", ".toml")
    for name in ("lefthook", ".lefthook", ".config/lefthook")
)
LEFTHOOK_LOCAL_CONFIGS = tuple(
    path.replace("lefthook", "lefthook-local") for path in LEFTHOOK_CONFIGS
)
HUSKY_FOLDER = ".husky"

CONFIG_PATHS = (
    *FRAMEWORK_CONFIGS,
    *LEFTHOOK_CONFIGS,
    *LEFTHOOK_LOCAL_CONFIGS,
    *(f"{HUSKY_FOLDER}/{hook}" for hook in GIT_HOOKS),
)


def is_hook_script(path: str) -> bool:
    """Husky's folder may have any name and place, so only the file's name tells."""
    return path.rpartition("/")[2] in GIT_HOOKS


def is_hook_config(path: str) -> bool:
    """Whether a file at this path, from the top, can start or stop the gates."""
    return path in CONFIG_PATHS or is_hook_script(path)
