#!/bin/sh
# Install the agents that the end-to-end tests drive into one folder, with Bun for omp.
set -eu

folder=${1:?usage: install.sh FOLDER}
mkdir -p "$folder"

node -e 'process.exit(parseInt(process.versions.node) < 26 ? 1 : 0)' ||
    { echo "install.sh: the agents need Node.js 26 or newer" >&2; exit 1; }

npm install --prefix "$folder" --no-audit --no-fund --no-package-lock --save-exact \
    @anthropic-ai/claude-code@2.1.359 \
    @earendil-works/pi-coding-agent@1.12.0 \
    @google/gemini-cli@0.72.0 \
    @oh-my-pi/pi-coding-agent@19.9.4 \
    @openai/codex@0.177.4 \
    @pratikgajjar/pi-recall@0.7.1 \
    bun@1.5.0 \
    opencode-ai@1.19.6

# The tests put only this folder and the system's on the PATH.
ln -sf "$(node -p process.execPath)" "$folder/node_modules/.bin/node"
