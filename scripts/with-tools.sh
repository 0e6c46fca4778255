#!/bin/sh
# Usage: with-tools.sh [--tests | --bench] COMMAND...
# Sets the checkout up, then runs COMMAND. Programs that are missing or too old come from conda-forge, into .tools/.
set -eu
cd "$(dirname "$0")/.."
PATH=$PWD/.tools/bin:$PWD/node_modules/.bin:$PATH
missing=

# need PACKAGE OLDEST VERSION_COMMAND...
need() {
  package=$1 oldest=$2
  shift 2
  found=$("$@" 2>/dev/null | grep -Eo '[0-9]+\.[0-9]+' | head -n 1)
  if [ "$(printf '%s\n' "$oldest" "$found" | sort -V | head -n 1)" != "$oldest" ]; then missing="$missing $package"; fi
}

need nodejs=24 24.0 node --version
if [ "$1" = --bench ]; then
  # Debian keeps nginx off a user's PATH.
  PATH=$PATH:/usr/sbin
  need wrk 4.0 wrk -v
  need nginx 1.20 sh -c 'nginx -v 2>&1'
fi
if [ "$1" = --tests ] || [ "$1" = --bench ]; then
  shift
  # Debian keeps PostgreSQL's server programs off PATH.
  if postgres_dir=$(pg_config --bindir 2>/dev/null); then PATH=$PATH:$postgres_dir; fi
  need etcd 3.4 etcd --version
  need kubernetes-server=1.34 1.32 sh -c 'command -v kube-controller-manager >/dev/null && kube-apiserver --version'
  need kubernetes-client=1.34 1.33 kubectl version --client
  need kubernetes-helm=4 4.0 helm version
  need postgresql 14.0 postgres --version
  need python 3.9 python3 --version
fi

if [ -n "$missing" ]; then
  if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
    echo "Install$missing (these are conda-forge's names), or install micromamba and run this again." >&2
    exit 1
  fi
  echo "Installing$missing from conda-forge into .tools/" >&2
  if [ -d .tools/conda-meta ]; then verb=install; else verb=create; fi
  # shellcheck disable=SC2086 # One word for each package.
  "$conda" "$verb" --quiet --yes --prefix "$PWD/.tools" --override-channels --channel conda-forge $missing >&2
  hash -r
fi

if ! cmp -s package-lock.json node_modules/.installed-lock.json; then
  npm ci --ignore-scripts --no-audit --no-fund >&2
  cp package-lock.json node_modules/.installed-lock.json
fi
npm run --silent build >&2
exec "$@"
