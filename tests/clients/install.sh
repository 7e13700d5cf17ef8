#!/bin/sh
# Installs the newest Codex, Gemini CLI, Copilot CLI and OpenCode into .tools/, unless
# they are there. Delete a folder to get a newer one. They need Node.js 20 or later.
set -eu
tools="$(cd "$(dirname "$0")/../.." && pwd)/.tools"
for pair in codex:@openai/codex gemini:@google/gemini-cli copilot:@github/copilot \
    opencode:opencode-ai; do
    folder="$tools/${pair%%:*}"
    if [ ! -e "$folder/installed" ]; then
        mkdir -p "$folder"
        npm install --prefix "$folder" --no-audit --no-fund --loglevel=error "${pair#*:}"
        touch "$folder/installed"
    fi
done
