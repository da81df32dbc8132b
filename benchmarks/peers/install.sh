#!/bin/sh
# Installs the harnesses that benchmarks/harness.py compares with: sh benchmarks/peers/install.sh FOLDER
# pi needs Node 22.19 or later on PATH.
set -eu
folder=${1:?name the folder to install in}
python3 -m venv "$folder/inspect"
"$folder/inspect/bin/pip" install -q inspect-ai==0.3.299 openai==3.77.0
python3 -m venv "$folder/mini"
"$folder/mini/bin/pip" install -q mini-swe-agent==2.4.6 litellm==1.115.1
npm install --prefix "$folder/pi" --ignore-scripts --no-audit --no-fund --no-update-notifier \
    @earendil-works/pi-coding-agent@1.11.0
