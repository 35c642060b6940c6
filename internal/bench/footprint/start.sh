#!/usr/bin/env bash
# Times a built spanqa from start to end, on scoring two short lines: start.sh PATH/TO/spanqa
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
printf 'the ferry leaves at noon\nКиїв\n' >"$work/references.txt"
printf 'the ferry leaves at nine\nКиїв\n' >"$work/predictions.txt"

TIMEFORMAT=%R
for _ in {1..41}; do
	time "$1" score --references "$work/references.txt" --predictions "$work/predictions.txt" >/dev/null
done 2>&1 | sort -n | awk '{ ms[NR] = 1000 * $1 } END { printf "least %d ms, median %d ms, most %d ms\n", ms[1], ms[21], ms[NR] }'
