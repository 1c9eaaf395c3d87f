#!/usr/bin/env bash
# Usage: dist.sh FOLDER [PROGRAM]...
# Packs the programs for this machine into FOLDER, then writes the checksums of
# all the archives there. Tree-sitter needs cgo, so each system builds its own.
set -euo pipefail
out=$(mkdir -p "$1" && cd "$1" && pwd)
shift
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp LICENSE "$stage"

for program in "$@"; do
  if [[ $program == app && $os != linux ]]; then
    continue # its sandbox is Linux's
  fi
  name=verify-$program
  [[ $program != verify ]] || name=verify
  build_program "$program" "$stage/$name$exe" "$version"
  tar -C "$stage" -czf - "$name$exe" LICENSE >"$out/$(archive_of "$name")"
done

source_digest >"$out/source.sha256"
cd "$out"
"${hasher[@]}" ./*_"$version"_*.tar.gz | sed 's| [ *]\./|  |' >checksums.txt
cat checksums.txt
