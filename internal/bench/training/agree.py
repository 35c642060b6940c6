"""Compares the answers of a run of spanqa eval with those that transformers gives from the same weights.

python agree.py MODEL QUESTIONS.json RUN
"""

import json
import subprocess
import sys
from pathlib import Path

model, data, run = sys.argv[1:]
oracle = Path(__file__).parents[3] / "qa/train/testdata/answers.py"

articles = json.loads(Path(data).read_text(encoding="utf-8"))["data"]
questions = [(q["question"], p["context"]) for a in articles for p in a["paragraphs"] for q in p["qas"]]
request = json.dumps({"model": model, "questions": questions})
theirs = json.loads(subprocess.run([sys.executable, oracle], input=request, text=True, stdout=subprocess.PIPE).stdout)
ours = [json.loads(line).get("text", "") for line in Path(run, "results.jsonl").read_bytes().splitlines()]

different = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b.strip()]
print(f"{len(ours) - len(different)} of {len(ours)} are the same")
for a, b in different:
    print(f"spanqa {a!r}, transformers {b!r}")
