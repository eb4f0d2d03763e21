#!/bin/sh
# Downloads a release of squiggle, verifies its checksum, and installs it.
#
#	sh install.sh [FLAGS...]      puts it in ~/.local/bin, and runs `squiggle install FLAGS...`
#	sh install.sh --into FOLDER   only puts the two programs there
#
# SQUIGGLE_RELEASE_URL names another URL or folder with the release's files.
set -eu

version=0.2.0
releases=

fail() {
	printf 'error: %s\nhelp: %s\n' "$1" "$2" >&2
	exit 1
}

# locate sets source to where the release's files are. Those beside this script come before the public ones.
locate() {
	source=${SQUIGGLE_RELEASE_URL:-}
	if [ -z "$source" ] && [ "${0##*/}" = install.sh ] && [ -f "$(dirname "$0")/SHA256SUMS" ]; then source=$(dirname "$0"); fi
	source=${source:-$releases}
	[ -n "$source" ] || fail "squiggle has no public address yet" "run \`go run ./internal/host/release here\`, and then dist/install.sh"
}

# identify sets name to that of this system's archive.
identify() {
	case $(uname -s) in
	Linux) system=linux ;;
	Darwin) system=darwin ;;
	*) fail "this script does not install on $(uname -s)" "on Windows, use the npm package or the zip archive" ;;
	esac
	case $(uname -m) in
	x86_64 | amd64) name=squiggle-$version-$system-amd64 ;;
	aarch64 | arm64) name=squiggle-$version-$system-arm64 ;;
	*) fail "there is no release for $(uname -m)" "build it with Go" ;;
	esac
}

fetch() {
	case $source in
	*://*) curl -fsSL --connect-timeout 20 --speed-time 60 -o "$work/$1" "${source%/}/$1" ;;
	*) cp "$source/$1" "$work/$1" ;;
	esac || fail "could not get $1 from $source" "check that address and the network"
}

verify() {
	want=$(awk -v file="$1" '{ sub(/\r$/, "") } $2 == file { print $1 }' "$work/SHA256SUMS")
	have=$(if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$work/$1")
	if [ -z "$want" ] || [ "$want" != "${have%% *}" ]; then
		fail "$1 does not match its checksum; nothing was installed" "try again"
	fi
}

# Nothing runs before the last line, in case the script itself arrives in part.
main() {
	folder=$HOME/.local/bin wire=yes
	if [ "${1:-}" = --into ]; then folder=${2:?--into needs a folder} wire=; fi
	locate
	identify
	mkdir -p "$folder"
	work=$(mktemp -d "$folder/.squiggle.XXXXXX") # there, so that a running program is replaced in one step
	trap 'rm -rf "$work"' EXIT
	trap 'exit 1' INT TERM
	fetch SHA256SUMS
	fetch "$name.tar.gz"
	verify "$name.tar.gz"
	tar -xzmf "$work/$name.tar.gz" -C "$work" "$name/squiggle" "$name/squiggle-hook"
	mv -f "$work/$name/squiggle" "$work/$name/squiggle-hook" "$folder/"
	echo "squiggle $version is in $folder"
	[ -n "$wire" ] || return 0
	case :$PATH: in *:"$folder":*) ;; *) echo "help: add that folder to PATH" ;; esac
	# Through a pipe, standard input is this script, so the question goes to the terminal.
	if (: </dev/tty) 2>/dev/null; then "$folder/squiggle" install "$@" </dev/tty; else "$folder/squiggle" install "$@" </dev/null; fi
}

main "$@"
