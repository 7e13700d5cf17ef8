#!/bin/sh
# Installs the other tools that the benchmarks time into .tools/, unless they are there.
# Delete .tools/peers to get newer ones.
set -eu
folder="$(cd "$(dirname "$0")/.." && pwd)/.tools/peers"
if command -v npm >/dev/null && [ ! -e "$folder/installed" ]; then
    mkdir -p "$folder"
    npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel=error \
        cc-safety-net @carlrannaberg/cclint
    touch "$folder/installed"
fi
