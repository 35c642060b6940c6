"""Answers questions with transformers and its own tokenizer: {"model", "questions"} in, a list of texts out."""

import json
import sys

import torch
import transformers as hf

request = json.load(sys.stdin)
tokenizer = hf.AutoTokenizer.from_pretrained(request["model"])
model = hf.AutoModelForQuestionAnswering.from_pretrained(request["model"]).eval()

answers = []
for question, context in request["questions"]:
    inputs = tokenizer(question, context, return_offsets_mapping=True, return_tensors="pt")
    offsets = inputs.pop("offset_mapping")[0]
    with torch.no_grad():
        output = model(**inputs)
    logits = output.start_logits[0, :, None] + output.end_logits[0, None, :]
    inside = torch.tensor([text == 1 for text in inputs.sequence_ids()])
    allowed = (inside[:, None] & inside[None, :]).triu().tril(63)
    allowed[0, 0] = True  # "no answer"
    first, last = divmod(int(logits.masked_fill(~allowed, -torch.inf).argmax()), len(inside))
    answers.append(context[offsets[first][0] : offsets[last][1]])
json.dump(answers, sys.stdout)
