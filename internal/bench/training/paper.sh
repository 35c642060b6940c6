#!/usr/bin/env bash
# Repeats UA-LLM's experiment: a student learns from generated pairs, from human ones, and from both.
#
#     paper.sh DATA OUT TEACHER
#
# TEACHER is a model such as llamacpp:http://127.0.0.1:8080. It needs spanqa on the
# path, and goes on where it was stopped.
set -euo pipefail
data=$1 out=$2 teacher=$3
mkdir -p "$out"
python3 "$(dirname "$0")/split.py" "$data" "$out"

spanqa annotate "$out/seen.json" --model "$teacher" --lang en --out "$out/ours" \
	--sample 200 --max-passage 200 --decoding aligned --thinking none
spanqa annotate "$out/ours" --refilter --uallm --out "$out/paper"
kept=$(python3 -c 'import json, sys; print(json.load(sys.stdin)["kept"])' <"$out/ours/report.json")

for seed in 1 2 3; do
	spanqa data sample "$out/seen.json" "$out/human-$seed.json" --count "$kept" --seed "$seed"
	for condition in paper ours human both; do
		epochs=4
		case $condition in
		paper | ours) sets=("$out/$condition/pairs.json") ;;
		human) sets=("$out/human-$seed.json") ;;
		both) sets=("$out/ours/pairs.json" "$out/human-$seed.json") epochs=2 ;; # as many steps as the others
		esac
		student="$out/students/$condition-$seed"
		spanqa train "${sets[@]}" --base hf:distilbert/distilbert-base-uncased --out "$student" \
			--epochs $epochs --batch-size 8 --rate 1e-4 --freeze-embeddings --seed "$seed"
		spanqa eval "$out/unseen.json" --model "$student" --always-answer --out "$out/scores/$condition-$seed"
	done
done

spanqa data sample "$out/unseen.json" "$out/test.json" --count 1000
spanqa data sample "$out/test.json" "$out/teacher-test.json" --count 50
spanqa eval "$out/teacher-test.json" --model "$teacher" --thinking none --always-answer --out "$out/scores/teacher"
