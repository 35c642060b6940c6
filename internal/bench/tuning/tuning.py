"""Tune SmolLM2-135M three times, score each checkpoint in llama-server, and check that against transformers.

    tuning.py DATA WORK

DATA holds squad/ and flores200/. spanqa and llama-server must be on the path. Run it again to go on after a stop.
"""

import json
import math
import subprocess
import sys
from pathlib import Path
from typing import Any

Row = dict[str, Any]

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# name: (data, flags for spanqa train, the metric of spanqa eval, its flags)
JOBS = {
    "instruct-lora": ("squad", "--task instruct --always-answer --accumulate 1 --rate 1e-3", "f1", "--always-answer"),
    "text-lora": ("swedish", "--task text --accumulate 2 --rate 1e-3", "perplexity", ""),
    "text-all": ("swedish", "--task text --accumulate 2 --rate 1e-4 --all-weights", "perplexity", ""),
}


def read_lines(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def write_lines(path: Path, rows: list[Row]) -> None:
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")


def prepare(data: Path, work: Path) -> None:
    """Write the sets. No article is on both sides."""
    articles = json.loads((data / "squad/dev-v1.1.reassembled.json").read_text(encoding="utf-8"))["data"]
    for name, chosen, count in ("train", articles[::2], 80), ("test", articles[1::2], 50):
        paragraphs = sorted((p for article in chosen for p in article["paragraphs"]), key=lambda p: len(p["context"]))
        questions = [{"context": p["context"], **q} for p in paragraphs for q in p["qas"][:2]]
        write_lines(work / f"squad-{name}.jsonl", questions[:count])

    sentences = (data / "flores200/swe_Latn.devtest").read_text(encoding="utf-8").splitlines()
    urls = [line.split("\t")[0] for line in (data / "flores200/metadata_devtest.tsv").read_text().splitlines()[1:]]
    texts: dict[str, list[str]] = {}
    for url, sentence in zip(urls, sentences, strict=True):
        texts.setdefault(url, []).append(sentence)
    documents = [{"text": " ".join(text)} for text in texts.values()]
    write_lines(work / "swedish-train.jsonl", documents[:32])
    write_lines(work / "swedish-test.jsonl", documents[60:63])


def spanqa(*args: object) -> Row:
    result: Row = json.loads(
        subprocess.run(["spanqa", "--json", *map(str, args)], check=True, stdout=subprocess.PIPE).stdout
    )
    return result


def compare(model: Path, texts: list[Row], journal: list[Row]) -> str:
    """Say how far a run's log-probabilities are from those of transformers, in float32."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    network = transformers.AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32)  # with peft, an adapter too
    theirs: list[float] = []
    for text in texts:
        ids = torch.tensor([tokenizer.bos_token_id, *tokenizer.encode(text["text"])])
        with torch.no_grad():
            theirs += network(ids[None, :-1]).logits[0].log_softmax(-1).gather(1, ids[1:, None])[:, 0].tolist()
    answers = sorted((entry["key"], entry["value"]["logprobs"]) for entry in journal if "#" in entry["key"])
    ours = [logprob for _, logprobs in answers for logprob in logprobs]
    gaps = [abs(a - b) for a, b in zip(ours, theirs, strict=True)]
    perplexities = " against ".join(f"{math.exp(-sum(side) / len(side)):.3f}" for side in (ours, theirs))
    return f"{len(gaps)} tokens, {sum(gaps) / len(gaps):.4f} nats off, {max(gaps):.4f} at most; {perplexities}"


def run(work: Path, name: str) -> None:
    data, train_flags, metric, eval_flags = JOBS[name]
    out, test = work / name, work / f"{data}-test.jsonl"
    common = ["--base", f"hf:{MODEL}", "--python", sys.executable, "--checkpoints", 2, "--out", out]
    report = spanqa("train", work / f"{data}-train.jsonl", "--validation", test, *common, *train_flags.split())
    stage = report["stages"][0]
    print(f"{name}: {stage['examples']} examples, {stage['tokens']} tokens, on {stage['device']}")
    print("  held-out loss:", *(f"{point['held_out_loss']:.3f}" for point in stage["curve"]))

    models = [f"--model={out / file}" for file in report["gguf"]["curve"]]
    curve = spanqa("eval", test, *models, *eval_flags.split(), "--out", work / f"{name}-curve")
    for file, cell in zip(report["gguf"]["curve"], curve["cells"], strict=True):
        print("  {}: {} {value:.3f} ({low:.3f} to {high:.3f})".format(file, metric, **cell["metrics"][metric]))

    if metric == "perplexity":
        for file in filter(None, [report["gguf"]["model"], report["gguf"].get("adapter")]):
            folder = work / f"{name}-{Path(file).stem}"
            spanqa("eval", test, "--limit", 2, "--model", out / file, "--out", folder)
            print(f"  {file}:", compare(out, read_lines(test)[:2], read_lines(folder / "journal.jsonl")), flush=True)


def main() -> None:
    data, work = map(Path, sys.argv[1:])
    work.mkdir(parents=True, exist_ok=True)
    prepare(data, work)
    for name in JOBS:
        run(work, name)


if __name__ == "__main__":
    main()
