"""The rules of docs/architecture.md."""

import ast
import functools
import graphlib
import re
import sys

import pytest

from tests.world import BIN, FEATURE, ROOT

# A folder imports only from the rows above its own.
ROWS = [
    ["system"],
    ["repo"],
    ["change"],
    ["trust"],
    ["decision"],
    ["explain"],
    ["pii", "probe", "shell"],
    ["review"],
    ["screen"],
    ["tasks"],
    ["hooks"],
    ["guard"],
    ["clients"],
    ["setup", "ci"],
    ["commands"],
]
FOLDERS = [folder for row in ROWS for folder in row]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(
        ".__init__"
    ): path
    for path in sorted(ROOT.glob("gates/**/*.py"))
}

CODING_AGENT = re.compile(
    r"(?i:claude|codex|gemini|copilot|opencode|(?<![a-z])cline(?![a-z]))"
    r"|CURSOR_[A-Z]|\.cursor\b(?!_)|\bCursor\b"
)
# CI's verdict must not depend on the client, so this table of paths is fixed.
AGENT_PATHS = "gates.trust.agent_files"
PLATFORM_MODULES = {"fcntl", "msvcrt", "psutil", "pty", "resource", "signal", "termios"}
PLATFORM_CALL = re.compile(
    r"os\.(name|fork|getuid|kill|killpg|nice|posix_spawn|setsid)|sys\.platform"
)
GIT_CALL = re.compile(
    r"(.*\.)?_?(repo|clone)\.(run|text|maybe|names|start|git)|Repo\(.*\)\.\w+"
)


@functools.cache
def tree_of(module):
    return ast.parse(SOURCES[module].read_bytes())


def outside(*folders):
    return [
        module
        for module in SOURCES
        if not any(f"{module}.".startswith(f"gates.{folder}.") for folder in folders)
    ]


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def our_imports(module):
    for name in imports(tree_of(module)):
        if name.startswith("gates."):
            yield name if name in SOURCES else name.rpartition(".")[0]


def spelled(module, kind):
    return [
        ast.unparse(node)
        for node in ast.walk(tree_of(module))
        if isinstance(node, kind)
    ]


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_imports_only_from_rows_above_it(folder):
    row = next(number for number, names in enumerate(ROWS) if folder in names)
    allowed = [folder, *(name for above in ROWS[:row] for name in above)]
    if folder == "commands":
        allowed.append("cli")
    forbidden = set(outside(*allowed)) - {"gates"}
    inside = sorted(set(SOURCES) - set(outside(folder)))
    assert inside
    wrong = [(m, name) for m in inside for name in our_imports(m) if name in forbidden]
    assert not wrong


def test_every_folder_has_its_place():
    found = {path.parent.name for path in ROOT.glob("gates/*/__init__.py")}
    assert found == set(FOLDERS)


def test_no_private_name_is_imported():
    ours = [n for module in SOURCES for n in imports(tree_of(module)) if "gates." in n]
    assert not [name for name in ours if re.search(r"\._(?!_)", name)]


def test_there_is_no_import_circle():
    graph = {module: set(our_imports(module)) - {module} for module in SOURCES}
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(SOURCES)


def without_help_text(module):
    """A command's help is its docstring, and what `arguments` declares."""
    source = text = SOURCES[module].read_text()
    if module.startswith("gates.commands."):
        docstring, *body = tree_of(module).body
        declared = [node for node in body if getattr(node, "name", "") == "arguments"]
        for node in (docstring, *declared):
            text = text.replace(ast.get_source_segment(source, node), "")
    return text


def test_only_clients_name_a_coding_agent():
    modules = set(outside("clients", "cli")) - {AGENT_PATHS}
    assert not sorted(m for m in modules if CODING_AGENT.search(without_help_text(m)))


def test_platform_calls_are_in_system():
    wrong = []
    for module in outside("system"):
        names = [name.partition(".")[0] for name in imports(tree_of(module))]
        wrong += [(module, name) for name in names if name in PLATFORM_MODULES]
        attributes = spelled(module, ast.Attribute)
        wrong += [(module, a) for a in attributes if PLATFORM_CALL.fullmatch(a)]
    assert not wrong


def test_git_is_called_only_from_repo():
    wrong = [
        (module, attribute)
        for module in outside("repo")
        for attribute in spelled(module, ast.Attribute)
        if GIT_CALL.fullmatch(attribute)
    ]
    assert not wrong


def test_gitpython_is_behind_one_module():
    users = [
        module
        for module in SOURCES
        if any(name.partition(".")[0] == "git" for name in imports(tree_of(module)))
    ]
    assert users == ["gates.repo.clone"]


def test_no_test_module_imports_another():
    wrong = [
        (path.name, name)
        for path in ROOT.glob("tests/**/*.py")
        for name in imports(ast.parse(path.read_bytes()))
        if re.match(r"tests\.(\w+\.)*test_", name)
    ]
    assert not wrong


def test_the_commit_gate_loads_no_heavy_library(solo):
    solo.stage(FEATURE)
    solo.agents_report()
    command = (sys.executable, "-X", "importtime", BIN / "gates", "check")
    timings = solo.run(*command, code=0).stderr
    loaded = {line.rpartition("|")[2].strip() for line in timings.splitlines()}
    assert "cryptography" in loaded
    heavy = "git rich textual yaml pathspec psutil pre_commit tempfile"
    assert not loaded & set(heavy.split())
