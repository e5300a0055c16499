# shellcheck shell=bash
# Sourced by run.sh and test.sh, from the root of the checkout. Installs only what is missing.

VENV=${PLYPRINT_VENV:-.venv}

say() { printf '%s\n' "$*" >&2; }

has() { command -v "$1" >/dev/null || [ -x "/usr/games/$1" ]; }

# system_install "DEBIAN PACKAGES" "HOMEBREW PACKAGES"
system_install() {
    local command answer sudo="sudo "
    [ "$(id -u)" = 0 ] && sudo=""
    if has apt-get; then
        command="${sudo}apt-get update -qq && ${sudo}env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $1"
    elif has brew; then
        command="brew install $2"
    else
        say "Please install these with your package manager (on macOS, Homebrew): $2"
        return 1
    fi
    if [ -t 0 ]; then
        read -r -p "Missing: $1. Run \`$command\`? [Y/n] " answer
        case $answer in [nN]*) return 1 ;; esac
    else
        say "Installing $1"
    fi
    eval "$command" >&2
}

find_python() {
    local python
    for python in python3 python3.14 python3.13 python3.12 python3.11; do
        if "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    return 1
}

# PyTorch's last build for Intel Macs was 2.2, which is too old.
refuse_intel_mac() {
    [ "$(uname -sm)" = "Darwin x86_64" ] || return 0
    if [ "$(sysctl -n sysctl.proc_translated 2>/dev/null)" = 1 ]; then
        say "This shell runs under Rosetta, for which there is no recent PyTorch. Start a native one: arch -arm64 zsh"
    else
        say "plyprint cannot run on an Intel Mac, for which there is no recent PyTorch. Docker can run it: see docs/operating.md."
    fi
    exit 1
}

install_programs() {
    local debian="" homebrew=""
    refuse_intel_mac
    [ -x "$VENV/bin/pip" ] || find_python >/dev/null || { debian+=" python3 python3-venv"; homebrew+=" python@3.13"; }
    has redis-server || [ -n "${PLYPRINT_REDIS_URL:-}" ] || { debian+=" redis-server"; homebrew+=" redis"; }
    has stockfish || [ -n "${PLYPRINT_STOCKFISH:-}" ] || { debian+=" stockfish"; homebrew+=" stockfish"; }
    # Whatever is still missing afterwards is named by the command that needs it.
    [ -z "$debian" ] || system_install "${debian# }" "${homebrew# }" || say "Going on without${debian}."
}

pip_install() { "$VENV/bin/python" -m pip install --disable-pip-version-check "$@" >&2; }

# On Linux, PyPI's PyTorch brings gigabytes of CUDA with it. Without a GPU, look for the CPU build first:
# in the sources that pip is set up with, and then at PyTorch's own index.
install_cpu_torch() {
    [ "$(uname)" = Linux ] && ! has nvidia-smi || return 0
    "$VENV/bin/python" -m pip show -q torch 2>/dev/null && return
    say "Installing PyTorch's CPU build"
    pip_install -q "torch==2.13.0+cpu" 2>/dev/null ||
        pip_install torch --index-url https://download.pytorch.org/whl/cpu ||
        say "The CPU build is not to be had; taking the usual one."
}

# install_package [EXTRA]: again only when pyproject.toml has changed.
install_package() {
    local python stamp="$VENV/installed${1:+-$1}.toml"
    cmp -s pyproject.toml "$stamp" && return
    if [ ! -x "$VENV/bin/pip" ]; then
        python=$(find_python) || { say "plyprint needs Python 3.11 or newer, with its venv module."; exit 1; }
        "$python" -m venv "$VENV"
    fi
    # Debian 12's pip refuses packages in PyTorch's index ("inconsistent Name"), and would end up with the CUDA build.
    pip_install -q --upgrade pip || say "Going on with the pip that is there."
    install_cpu_torch
    say "Installing plyprint and its libraries into $VENV (a few minutes, the first time)"
    pip_install -q -e ".${1:+[$1]}"
    cp pyproject.toml "$stamp"
}

install_test_tools() {
    has chromium || has google-chrome || [ -d /Applications/Chromium.app ] || system_install chromium chromium
    has openssl || system_install openssl openssl
    has npm || system_install "nodejs npm" node
    cmp -s web/package-lock.json web/node_modules/.installed.json && return
    (cd web && npm ci --no-audit --no-fund --loglevel=error && cp package-lock.json node_modules/.installed.json)
}
