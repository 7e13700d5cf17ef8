"""The real Codex, Gemini CLI, Copilot CLI and OpenCode, each pointed at the mock."""

import json
import os
import shutil
from pathlib import Path

from tests.claude.driver import DUMMY_KEY, run_in_namespace
from tests.claude.mock import URL, call
from tests.world import ROOT


class RealClient:
    name = ""
    env = None  # what points it at the mock
    home_files = None
    session_command = ""  # unattended, with the project and its hooks trusted
    session_env = None

    def configure(self, clone):
        for name, text in (self.home_files or {}).items():
            path = clone.machine.home / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.write_text(text)

    def run(self, clone, script, *argv, env=None, **options):
        """Runs any command where this client is on PATH and talks to the mock."""
        folder = ROOT / ".tools" / self.name / "node_modules/.bin"
        assert folder.exists(), f"{self.name} is missing: run tests/clients/install.sh"
        self.configure(clone)
        links = clone.machine.home / "node"  # Node's own folder may hold other clients.
        links.mkdir(exist_ok=True)
        if not (links / "node").exists():
            (links / "node").symlink_to(NODE)
        path = os.pathsep.join([str(folder), str(links), clone.machine.env["PATH"]])
        env = {**self.env, "PATH": path, **(env or {})}
        return run_in_namespace(
            clone, script, argv, env=env, mock="tests.clients.mock", **options
        )

    def session(self, clone, script, **options):
        argv = [*self.session_command.split(), "Go."]
        return self.run(clone, script, *argv, env=self.session_env, **options)

    def shell(self, command):
        return call("bash", command=command, description="Run")


NODE = Path(shutil.which("node") or "node").resolve()


class Codex(RealClient):
    name = "codex"
    session_command = "codex exec --trust --dangerously-bypass-hook-trust"
    CONFIG = (
        'model_provider = "mock"\n'
        f'model_providers.mock = {{name = "mock", base_url = "{URL}/v1", '
        'env_key = "MOCK_KEY", request_max_retries = 0, stream_max_retries = 0}\n'
    )

    def __init__(self):
        self.env = {"MOCK_KEY": DUMMY_KEY}
        self.home_files = {".codex/config.toml": self.CONFIG}

    def shell(self, command):
        return call("exec_command", cmd=command, yield_time_ms=30000, login=False)

    def write(self, path, text):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n"
        return {"tool": "apply_patch", "input": patch}

    def read(self, path):
        return self.shell(f"cat '{path}'")


class Gemini(RealClient):
    name = "gemini"
    session_command = "gemini --yolo -p"

    def __init__(self):
        self.env = {"GEMINI_API_KEY": DUMMY_KEY, "GOOGLE_GEMINI_BASE_URL": URL}
        self.session_env = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
        settings = {
            "model": {"name": "gemini-2.5-pro"},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        self.home_files = {".gemini/settings.json": json.dumps(settings)}

    def shell(self, command):
        return call("run_shell_command", command=command, description="Run")

    def write(self, path, text):
        return call("write_file", file_path=str(path), content=text)

    def read(self, path):
        return call("read_file", file_path=str(path))


class Copilot(RealClient):
    name = "copilot"
    session_command = "copilot --trust-folder --allow-all-tools --allow-all-paths -p"

    def __init__(self):
        self.env = {
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
            "COPILOT_MODEL": "m",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
        }

    def shell(self, command):
        return call("bash", command=command, description="Run", initial_wait=300)

    def write(self, path, text):
        return call("create", path=str(path), file_text=text)

    def read(self, path):
        return call("view", path=str(path))


class OpenCode(RealClient):
    name = "opencode"
    session_command = "opencode run --title test"

    def __init__(self):
        self.env = {
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",  # It installs a package at each start.
        }
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": DUMMY_KEY},
            "models": {"m": {}, "other": {}},
        }
        config = {"model": "mock/m", "provider": {"mock": provider}}
        self.home_files = {".config/opencode/opencode.json": json.dumps(config)}

    def shell(self, command):
        return call("bash", command=command, description="Run", timeout=300_000)

    def write(self, path, text):
        return call("write", filePath=str(path), content=text)

    def read(self, path):
        return call("read", filePath=str(path))


REAL = {each.name: each for each in (Codex(), Gemini(), Copilot(), OpenCode())}
