#!/usr/bin/env bash
# The long training run of MoveNet, on a GPU if there is one. It starts from the shipped weights, and resumes.
# Usage: scripts/train_moves.sh CORPUS OUT [more options of `plyprint train moves`]
set -euo pipefail
corpus=$(cd "$1" && pwd)
mkdir -p "$2"
out=$(cd "$2" && pwd)
shift 2
cd "$(dirname "$0")/.."
source scripts/install.sh
python=${PYTHON:-$VENV/bin/python}
[ -n "${PYTHON:-}" ] || install_package ""
half=--no-half size=(--batch 2048 --steps 60000)
if has nvidia-smi || grep -qsE 'avx512_bf16|amx_bf16' /proc/cpuinfo; then half=--half; fi
if has nvidia-smi; then size=(--batch 6144 --steps 20000); fi
# Or glibc returns each step's tensors to the system, and the next step pays to have them back.
export GLIBC_TUNABLES=glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=4000000000:glibc.malloc.hugetlb=1
exec "$python" -m plyprint train moves "$corpus"/*-train* "$corpus"/amateurs/*-train* --out "$out" $half \
    --start models/weights/moves.safetensors --snapshot "$out/moves.snapshot" "${size[@]}" "$@"
