#!/usr/bin/env bash
# Installs what is missing, then runs `plyprint up` with these arguments.
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
pushd "$root" >/dev/null
source scripts/install.sh
install_programs
install_package ""
plyprint=$(cd "$VENV" && pwd)/bin/plyprint
popd >/dev/null # file names among the arguments are the caller's
exec "$plyprint" up "$@"
