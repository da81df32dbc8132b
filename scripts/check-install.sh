#!/usr/bin/env bash
# Installs Playproof in three ways, outside the checkout and as an ordinary user, and uses each install.
#   scripts/check-install.sh OLDEST_PYTHON NEWEST_PYTHON      both must be readable by every user
set -euo pipefail
oldest=$1 newest=$2
most_megabytes=173

if [ "${3:-}" != prepared ]; then
    cd "$(dirname "$0")/.."
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    mkdir "$scratch/clone"
    git ls-files -z | xargs -0 cp --parents -t "$scratch/clone"
    become=()
    if [ "$(id -u)" = 0 ]; then
        chown -R nobody "$scratch"
        become=(setpriv --reuid nobody --regid nogroup --clear-groups)
    fi
    cd "$scratch"
    "${become[@]}" env HOME="$scratch" PATH="$(dirname "$oldest"):/usr/bin:/bin" \
        bash clone/scripts/check-install.sh "$oldest" "$newest" prepared
    exit
fi

install() {  # PYTHON FOLDER WHAT
    "$1" -m venv "$2"
    "$2/bin/pip" install -q --no-compile -c clone/constraints.txt "$3"
}

use() {  # FOLDER
    "$1/bin/python" clone/scripts/use_install.py
    # The first demo's folder without one player, so that only that one is played again.
    mkdir "$1-demo"
    cp -r clone/playproof-demo/{manifest.json,trials} "$1-demo"
    rm -r "$1-demo"/trials/builds-in-steps-*
    "$1/bin/playproof" demo --out "$1-demo" >/dev/null
    test -s "$1-demo/report.html"
}

echo "The README's command, on $(python3 --version)"
(cd clone && git init -q && git add -f . && git -c user.name=check -c user.email=check@localhost commit -qm Copy)
(cd clone && bash -ec "$(grep -m 1 -E '^python3 -m venv .*playproof demo' README.md)" >/dev/null)
test -s clone/playproof-demo/report.html
# Without what an empty venv holds. Counted so, Inspect AI takes 346 MB, and the limit is half of that.
megabytes=$(du -sm --exclude={pip,'pip-*','setuptools*',pkg_resources} clone/.venv | cut -f 1)
echo "The base install takes $megabytes MB, and must take under $most_megabytes."
test "$megabytes" -lt $most_megabytes

echo "A wheel, on $("$newest" --version)"
clone/.venv/bin/pip wheel -q --no-deps -w wheels ./clone
install "$newest" from-wheel wheels/playproof-*.whl
use from-wheel

echo "A git URL, on $("$oldest" --version)"
install "$oldest" from-git "git+file://$PWD/clone"
use from-git
echo "All three installs work."
