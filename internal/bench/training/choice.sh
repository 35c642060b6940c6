#!/usr/bin/env bash
# Trains a small encoder on multiple-choice questions until it stops improving, and scores it on others.
#
#     choice.sh QUESTIONS OUT
#
# It needs spanqa on the path.
set -euo pipefail
questions=$1 out=$2

spanqa data split "$questions" "$out" --shares 60,15,25
spanqa train "$out/train.jsonl" --validation "$out/validation.jsonl" --out "$out/reader" \
	--base hf:sentence-transformers/all-MiniLM-L6-v2 --rate 1e-4
spanqa eval "$out/test.jsonl" --model "$out/reader" --out "$out/scores"
