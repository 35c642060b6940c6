#!/usr/bin/env bash
# Prints the size of small programs that each import one part of the SDK, and how many
# other modules they link. Each is built in a module of its own, as a user's would be.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo '| program | MB | stripped | modules | which |'
echo '|---|--:|--:|--:|---|'
for program in metrics encoder llamacpp; do
	cp -R "$here/$program" "$work"
	cd "$work/$program"
	go mod init example.com/program 2>/dev/null
	go mod edit -replace "github.com/spanqa/spanqa=$here/../../.."
	go mod tidy
	go build -o plain .
	go build -ldflags='-s -w' -o stripped .
	go version -m plain | awk -v program="$program" -v plain="$(wc -c <plain)" -v stripped="$(wc -c <stripped)" '
		$1 == "dep" && $2 != "github.com/spanqa/spanqa" { modules = modules (count++ ? ", " : "") $2 }
		END { printf "| %s | %.1f | %.1f | %d | %s |\n", program, plain / 1e6, stripped / 1e6, count, modules }'
done
