#!/usr/bin/env bash
# Usage: install.sh DIR
# Installs what make test-editors needs: the editors in DIR/editors, the VS Code
# test client in DIR/vscode, and Chromium if it is not on PATH.
set -euo pipefail

cache=${1:?usage: install.sh DIR}
here=$(cd "$(dirname "$0")" && pwd)
packages=(nvim=0.12.2 helix=25.07.1 emacs=30.2 code-server=4.114.0 tmux)

fail() {
	echo "make test-editors: $1" >&2
	exit 1
}

if [[ $(cat "$cache/editors/installed" 2>/dev/null) != "${packages[*]}" ]]; then
	command -v micromamba >/dev/null || fail "micromamba is not on PATH; it installs the editors from conda-forge"
	rm -rf "$cache/editors"
	micromamba create --yes --quiet --prefix "$cache/editors" --override-channels --channel conda-forge "${packages[@]}"
	echo "${packages[*]}" >"$cache/editors/installed"
fi

if ! command -v chromium >/dev/null; then
	[[ $EUID == 0 ]] || fail "chromium is not on PATH; on Debian: apt-get install chromium fonts-dejavu-core"
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-dejavu-core
fi

# code-server brings the Node that it needs.
export PATH=$cache/editors/bin:$PATH
mkdir -p "$cache/vscode"
cp -R "$here/vscode/." "$cache/vscode"
cd "$cache/vscode"
if ! cmp -s package-lock.json node_modules/installed; then
	npm ci --no-audit --no-fund
	cp package-lock.json node_modules/installed
fi
npm run --silent build
