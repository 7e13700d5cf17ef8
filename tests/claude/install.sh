#!/bin/sh
# Installs the newest Claude Code client and the oldest supported one into .tools/, unless they are there.
# Delete .tools/claude-latest to get a newer one.
set -eu
tools="$(cd "$(dirname "$0")/../.." && pwd)/.tools"
for version in latest 2.1.209; do
    folder="$tools/claude-$version"
    if [ ! -e "$folder/installed" ]; then
        mkdir -p "$folder"
        npm install --prefix "$folder" --no-audit --no-fund --loglevel=error "@anthropic-ai/claude-code@$version"
        touch "$folder/installed"
    fi
done
