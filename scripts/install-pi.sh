#!/bin/sh
# Installs pi, and the Node.js that it needs, into .tools/pi (or the folder given). Needs micromamba.
# The tests find it there; to use it in a run, put that folder's bin on PATH.
set -eu

NODE=22
PI=1.11.0
prefix=${1:-$(cd "$(dirname "$0")/.." && pwd)/.tools/pi}

[ -x "$prefix/bin/node" ] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "nodejs=$NODE"
PATH=$prefix/bin:$PATH
npm list --global --prefix "$prefix" "@earendil-works/pi-coding-agent@$PI" >/dev/null 2>&1 ||
    npm install --global --prefix "$prefix" --ignore-scripts --no-audit --no-fund --no-update-notifier \
        "@earendil-works/pi-coding-agent@$PI"
