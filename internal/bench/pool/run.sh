#!/usr/bin/env bash
# Compares a pool of two llama-servers with one server, and stops one of the two in mid-run.
#
#	run.sh MODEL.gguf DATA [ITEMS]
#
# It needs spanqa, llama-server, curl and jq on the path, and the ports from $PORT (18611) to $PORT+4.
set -euo pipefail
model=$1 data=$2 items=${3:-60} port=${PORT:-18611}
out=$(mktemp -d) servers=()
trap 'kill "${servers[@]}" 2>/dev/null; rm -r "$out"' EXIT

# serve starts a server with an empty cache, and adds it to the pool.
serve() {
	llama-server --model "$model" --host 127.0.0.1 --port "$port" --threads 1 --parallel 1 --ctx-size 2048 --offline --no-warmup &>"$out/$port.log" &
	servers+=($!)
	until curl --silent --fail "127.0.0.1:$port/health" >/dev/null; do kill -0 $! && sleep 0.2 || exit; done
	pool+=127.0.0.1:$((port++)),
}

evaluate() {
	spanqa eval "$data" --model "llamacpp:$pool" --limit "$items" --max-tokens 4 --decoding aligned --out "$out/$1" --json |
		jq --compact-output --arg run "$1" '{$run, count, statuses, prompt_tokens: .usage.input_tokens, evaluated: (.usage.input_tokens - .usage.cached_tokens)}'
}

pool='' && serve && evaluate one
pool='' && serve && serve && evaluate two
pool='' && serve && serve
evaluate stopped &
until [ "$(grep -c 'total time' "$out/$((port - 1)).log")" -ge 5 ]; do sleep 0.1; done
kill -KILL "${servers[-1]}"
wait $!
