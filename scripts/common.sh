# shellcheck shell=bash
# What making a release and installing one must agree on. Sourcing it moves to the repository's root.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

version=$(tr -d '[:space:]' <VERSION)

case $(uname -s) in
  Darwin) os=darwin exe= ;;
  MINGW* | MSYS* | CYGWIN*) os=windows exe=.exe ;;
  *) os=linux exe= ;;
esac
case $(uname -m) in
  x86_64 | amd64) arch=amd64 ;;
  aarch64 | arm64) arch=arm64 ;;
  *) arch=$(uname -m) ;;
esac

hasher=(sha256sum)
command -v sha256sum >/dev/null || hasher=(shasum -a 256)

# archive_of PROGRAM gives the name of the program's archive for this machine.
archive_of() { echo "${1}_${version}_${os}_${arch}.tar.gz"; }

# sha256 gives the checksum of its standard input.
sha256() { "${hasher[@]}" | cut -c1-64; }

# source_digest names the source of the programs. A runner gets an action with no
# git history, so this is how it tells a release from the commits around it.
source_digest() {
  find VERSION go.mod go.sum checks cmd evidence internal loop mutation wiring \
    \( -name testdata -o -name node_modules -o -name __pycache__ -o -name '.*' \) -prune -o \
    -type f ! -name '*_test.go' -print0 |
    LC_ALL=C sort -z | xargs -0 "${hasher[@]}" -b | sha256
}

# build_program NAME FILE VERSION builds cmd/NAME.
build_program() {
  CGO_ENABLED=1 go build -buildvcs=false -o "$2" \
    -ldflags="-s -w -X github.com/org/verify-action/internal/release.version=$3" "./cmd/$1"
}
