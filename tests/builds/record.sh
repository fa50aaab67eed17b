#!/usr/bin/env bash
# Record what a build of R says, for the tests in this folder: record.sh NAME RSCRIPT
# They come from Debian 12's R 4.2.2: as it is, on its OpenBLAS 0.3.21 with the Haswell kernels and
# one thread, and on arm64 under qemu.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
unset RLOGREG_R_SCRIPT
export=$(mktemp -d)
trap 'rm -r "$export"' EXIT

python -m rlogreg audit --examples 30 --export "$export/cases"
(cd "$export/cases" && "$2" run.R)
python -m rlogreg audit --recorded "$export/cases" --record "$here/recordings/$1.zip" --out "$export/report"
