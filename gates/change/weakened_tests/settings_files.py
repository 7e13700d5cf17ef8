"""The files in which test runners are set up. Every commit gate loads this."""

# How to find the part of a file that is about tests.
WHOLE = "whole"
SECTIONS = "sections"  # TOML or INI, shared with other tools
PACKAGE = "package"
BLOCKS = "blocks"  # a program that configures a build, with a `test { }` in it
MAVEN = "maven"
COMMANDS = "commands"  # a script that runs a runner, among much else
PROGRAM = "program"  # a test helper that may also set options
WITH_COMMANDS = (PACKAGE, COMMANDS)

_BY_NAME = {
    ".c8rc": WHOLE,
    ".codecov.yml": WHOLE,
    ".coveragerc": WHOLE,
    ".gitlab-ci.yml": COMMANDS,
    ".nycrc": WHOLE,
    ".pytest.ini": WHOLE,
    ".pytest.toml": WHOLE,
    ".rspec": WHOLE,
    ".simplecov": WHOLE,
    ".travis.yml": COMMANDS,
    "action.yaml": COMMANDS,
    "action.yml": COMMANDS,
    "azure-pipelines.yml": COMMANDS,
    "build.gradle": BLOCKS,
    "build.gradle.kts": BLOCKS,
    "cargo.toml": SECTIONS,
    "codecov.yml": WHOLE,
    "conftest.py": PROGRAM,
    "justfile": COMMANDS,
    "makefile": COMMANDS,
    "maven.config": WHOLE,
    "mocha.opts": WHOLE,
    "nextest.toml": WHOLE,
    "noxfile.py": COMMANDS,
    "package.json": PACKAGE,
    "pom.xml": MAVEN,
    "pyproject.toml": SECTIONS,
    "pytest.ini": WHOLE,
    "pytest.toml": WHOLE,
    "rails_helper.rb": PROGRAM,
    "setup.cfg": SECTIONS,
    "spec_helper.rb": PROGRAM,
    "tarpaulin.toml": WHOLE,
    "taskfile.yml": COMMANDS,
    "test_helper.rb": PROGRAM,
    "testng.xml": WHOLE,
    "tox.ini": SECTIONS,
}
_CI_FOLDERS = (".github/workflows", ".circleci")
_WHOLE_BY_START = (
    *(".c8rc.", ".mocharc.", ".nycrc.", ".testcoverage.", "ava.config."),
    *("cypress.config.", "jest.config.", "karma.conf.", "phpunit.xml", "phpunit.dist."),
    *("playwright.config.", "vitest.config.", "vitest.workspace."),
)


def settings_format(path: str) -> str | None:
    """None for a file that sets up no runner."""
    folder, _, name = path.lower().rpartition("/")
    if name in _BY_NAME:
        return _BY_NAME[name]
    if name.startswith(_WHOLE_BY_START) or name.endswith(".runsettings"):
        return WHOLE
    if name.startswith("vite.config."):
        return BLOCKS
    is_script = name.endswith(".sh") and "test" in name
    return COMMANDS if is_script or folder in _CI_FOLDERS else None
