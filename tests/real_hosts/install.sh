#!/bin/sh
# Install the agents that the end-to-end tests drive into one folder, with a Node new enough for pi
# and Bun for omp.
set -eu

folder=${1:?usage: install.sh FOLDER}
mkdir -p "$folder"

install() {
    npm install --prefix "$folder" --no-audit --no-fund --no-package-lock --save-exact "$@"
}

install node@24
PATH="$(cd "$folder" && pwd)/node_modules/node/bin:$PATH"
install \
    @anthropic-ai/claude-code@2.1.358 \
    @earendil-works/pi-coding-agent@1.11.0 \
    @google/gemini-cli@0.72.0 \
    @oh-my-pi/pi-coding-agent@18.2.3 \
    @openai/codex@0.177.4 \
    @pratikgajjar/pi-recall@0.7.1 \
    bun@1.5.0 \
    opencode-ai@1.19.5
