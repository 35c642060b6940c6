"""Counts {"Texts"} with Python's tiktoken, whose tables it reads from the folder {"Tables"}.

Prints, for each of {"Encodings"}, the counts and the seconds that they took.
"""

import base64
import json
import sys
import time
from pathlib import Path

import tiktoken
from tiktoken.load import check_hash
from tiktoken_ext import openai_public

job = json.load(sys.stdin)


def load(address: str, expected_hash: str) -> dict[bytes, int]:
    table = Path(job["Tables"], Path(address).name).read_bytes()
    if not check_hash(table, expected_hash):
        sys.exit(f"the table is not the one at {address}")
    return {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, table.splitlines())}


openai_public.load_tiktoken_bpe = load
results = {}
for name in job["Encodings"]:
    encoding = tiktoken.get_encoding(name)
    start = time.perf_counter()
    counts = [len(encoding.encode_ordinary(text)) for text in job["Texts"]]
    results[name] = {"Counts": counts, "Seconds": time.perf_counter() - start}
json.dump(results, sys.stdout)
