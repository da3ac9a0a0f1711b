#!/bin/sh
# Usage: build_natively.sh SOURCE_ROOT FOLDER OUTPUT
# A cross build cannot run its own compiler, so it takes the routines from a build for this machine.
set -eu
[ -f "$2/build.ninja" ] || meson setup -Dcompiler_only=true -Doptimization=0 "$2" "$1" >/dev/null
ninja --quiet -C "$2" compiler/doubles/compiled_routines.c
cp "$2/compiler/doubles/compiled_routines.c" "$3"
