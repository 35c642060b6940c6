#!/usr/bin/env bash
# Trains XLM-RoBERTa on 4,000 English examples, and scores it in other languages.
#
#     multilingual.sh DATA OUT
#
# It needs spanqa on the path, and goes on where it was stopped.
set -euo pipefail
data=$1 out=$2
mkdir -p "$out"
python3 "$(dirname "$0")/split.py" "$data" "$out"

spanqa data sample "$out/seen.json" "$out/english.json" --count 4000
spanqa train "$out/english.json" --base hf:FacebookAI/xlm-roberta-base --out "$out/reader" \
	--freeze-embeddings --epochs 1 --batch-size 8

score() { spanqa eval "$2" --model "$out/reader" --lang "$1" --out "$out/scores/$(basename "$2" .json)"; }
score uk "$data/uk-human-qa/dev-human-v2.0.json"
score uk "$out/ua-squad.json"
score de "$out/xquad.de.json"
score en "$out/xquad.en.json"
spanqa ask "Коли збудували міст?" --context "Міст через Дністер збудували в 1904 році, а відновили в 1951." --model "$out/reader"

questions=$data/uk-human-qa/dev-human-v2.0.json
spanqa eval "$questions" --model "$out/reader" --precision fp32 --out "$out/scores/fp32"
"${SPANQA_PYTHON:-python3}" "$(dirname "$0")/agree.py" "$out/reader" "$questions" "$out/scores/fp32"
