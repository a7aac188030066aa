#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
umask 022
base=${AUTOGRADER:-/autograder}

if ! command -v python3 >/dev/null; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y python3 python3-venv
fi

# Student code runs as another user. It needs the workbook's headers, and must not see the source.
rm -rf "$base/workbook"
cp -r "$base/source/workbook" "$base/workbook"
chmod -R a+rX "$base/workbook"
chmod 700 "$base/source"

# This installs what is missing, builds the judges, closes all that student code does not need, and
# grades the solutions. A compiler's cache must keep no copy of a hidden check.
CCACHE_READONLY=1 python3 "$base/workbook/workbook" gradescope "$base" --step setup
rm -r "$base/workbook/solutions"
