name: gates

on:
  pull_request:
    # `edited` covers a change of the base branch.
    types: [opened, synchronize, reopened, edited]

permissions:
  contents: read

jobs:
  gates:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - name: Verify the reviews
        env:
          BASE: refs/remotes/origin/${{ github.base_ref }}
          TIP: ${{ github.event.pull_request.head.sha }}
          GATES_PACKAGE: ${{ vars.GATES_PACKAGE }}
        run: |
          set -eu
          # The base chooses the version, so a change cannot pick its own judge.
          # -I keeps the checkout's files from being imported.
          venv=$(mktemp -d)
          python3 -I -m venv "$venv"
          "$venv/bin/pip" install --quiet PyYAML
          package=$("$venv/bin/python" -I - "$BASE" "$TIP" <<'END'
          import os, re, subprocess, sys, yaml

          def pin(commit):
              show = ["git", "show", f"{commit}:.pre-commit-config.yaml"]
              text = subprocess.run(show, capture_output=True).stdout
              for entry in (yaml.safe_load(text) or {}).get("repos") or []:
                  if {"review-gate", "push-gate"} & {hook["id"] for hook in entry["hooks"]}:
                      return entry

          base, tip = sys.argv[1:]
          adopted = subprocess.check_output(["git", "ls-tree", base, ".gates/policy.toml"])
          entry = pin(base) or (None if adopted else pin(tip)) or {}
          if "rev" in entry:
              url = re.sub(r"^git@([^:/]+):", r"https://\1/", entry["repo"])
              print(f"git+{re.sub('^/', 'file:///', url)}@{entry['rev']}")
          else:
              print(os.environ.get("GATES_PACKAGE") or sys.exit(
                  "The pre-commit config pins no gates version. Set the CI "
                  "variable GATES_PACKAGE to a pip requirement for gates."))
          END
          )
          "$venv/bin/pip" install --quiet "$package"
          "$venv/bin/gates" verify "$BASE..$TIP"
