#!/bin/sh
# Installs the JavaScript test runners that the probe's tests use.
set -eu
folder="$(dirname "$0")/../../.tools/js-runners"
if [ ! -x "$folder/node_modules/.bin/vitest" ]; then
  mkdir -p "$folder"
  npm install --silent --prefix "$folder" vitest@3 jest
fi
