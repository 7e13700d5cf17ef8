#!/bin/sh
# Installs lefthook, Husky and lint-staged into .tools/, unless they are there.
# Delete .tools/managers to get newer ones.
set -eu
folder="$(cd "$(dirname "$0")/../.." && pwd)/.tools/managers"
if [ ! -e "$folder/installed" ]; then
    mkdir -p "$folder"
    # Without --ignore-scripts, lefthook would install its hooks into this repository.
    npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel=error \
        lefthook lint-staged@16 husky husky-8@npm:husky@8
    touch "$folder/installed"
fi

# Both versions name their program `husky`, and npm makes only one of them executable.
chmod +x "$folder"/node_modules/husky/bin.js "$folder"/node_modules/husky-8/lib/bin.js
