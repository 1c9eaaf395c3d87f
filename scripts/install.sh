#!/usr/bin/env bash
# The Action's first steps. "download" fetches the release of this very source,
# if there is one; "build" makes the program from the source.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

home=$RUNNER_TEMP/verify-action
[[ $os != windows ]] || home=$(cygpath -m "$home")
binary=$home/verify-action$exe
releases=${VERIFY_RELEASES_URL:-${GITHUB_SERVER_URL:-https://github.com}/${ACTION_REPOSITORY:-}/releases/download}
mkdir -p "$home"

fail() {
  echo "::error::$1"
  exit 1
}

# get ASSET downloads one file of this version's release.
get() { curl --fail --silent --location --retry 3 --connect-timeout 20 --max-time 300 --output "$home/$1" "$releases/$version/$1"; }

# go_minor [PROGRAM] gives the 26 of go1.26.8, for the job's Go or for the one that built a program. With no Go it gives 0.
go_minor() {
  local minor
  minor=$(GOTOOLCHAIN=local go version "$@" 2>/dev/null | sed -n 's/.* go1\.\([0-9]*\).*/\1/p') || true
  echo "${minor:-0}"
}

download() {
  local digest archive wanted
  digest=$(source_digest)
  archive=$(archive_of verify-action)
  printf 'binary=%s\nkey=verify-action-%s\n' "$binary" "$os-$arch-go1.$(go_minor)-$digest" >>"$GITHUB_OUTPUT"
  if [[ -z ${VERIFY_RELEASES_URL:-}${ACTION_REPOSITORY:-} ]] ||
    ! get source.sha256 || [[ $(<"$home/source.sha256") != "$digest" ]] || ! get "$archive"; then
    echo "There is no release of this source for $os/$arch, so Verify is built from it."
    return
  fi
  get checksums.txt || fail "The release $version has no checksums.txt, so $archive is not used. Run the job again, or use another version."
  wanted=$(awk -v name="$archive" '$2 == name || $2 == "*" name { print $1 }' "$home/checksums.txt")
  [[ -n $wanted ]] || fail "The release $version has no checksum for $archive, so it is not used. Use another version."
  [[ $(sha256 <"$home/$archive") == "$wanted" ]] ||
    fail "The checksum of $archive is not the release's, so it is not used. Run the job again, or use another version."
  (cd "$home" && tar -xzf "$archive" "verify-action$exe")
  if (($(go_minor "$binary") < $(go_minor))); then
    rm "$binary"
    echo "The release cannot read what the job's newer Go compiles, so Verify is built from its source."
    return
  fi
  echo "found=true" >>"$GITHUB_OUTPUT"
}

build() {
  command -v go >/dev/null || fail "Building Verify needs Go and a C compiler. Put actions/setup-go before it, or use a released version."
  # The job's own Go settings are for its project. Any Go since 1.21 fetches the toolchain that go.mod names.
  GOTOOLCHAIN=auto GOFLAGS='' GOWORK=off GOOS='' GOARCH='' build_program action "$binary" "$version+source"
}

case ${1:-} in
  download) download ;;
  build) build ;;
  *) fail "usage: install.sh download|build" ;;
esac
