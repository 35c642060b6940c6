"""Splits SQuAD and its translations by article, for the experiments beside this file.

    python split.py DATA OUT

UA-SQuAD and XQuAD translate SQuAD's development set, so the test articles are held
out in every language: UA-SQuAD's five, and the seven that follow them in SQuAD 2.0.
"""

import json
import sys
from pathlib import Path

Article = dict[str, object]
data, out = map(Path, sys.argv[1:])


def read(name: str) -> list[Article]:
    return json.loads((data / name).read_text(encoding="utf-8"))["data"]


def write(name: str, articles: list[Article], *, unseen: bool) -> None:
    chosen = [article for article in articles if (article["title"] in held_out) == unseen]
    (out / name).write_text(json.dumps({"version": "1.1", "data": chosen}), encoding="utf-8")


held_out = [article["title"] for article in read("squad/dev-v2.0.reassembled.json")[:12]]
english = read("squad/dev-v1.1.reassembled.json")
write("seen.json", english, unseen=False)
write("unseen.json", english, unseen=True)
write("xquad.en.json", read("xquad/xquad.en.json"), unseen=True)
write("xquad.de.json", read("xquad/xquad.de.json"), unseen=True)
write("ua-squad.json", read("ua-squad/val.converted.json"), unseen=True)
