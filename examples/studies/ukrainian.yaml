# UA-LLM: does an English instruction with Ukrainian shots beat an all-Ukrainian prompt?
data: data/uk-test.jsonl
shots_from: data/uk-train.jsonl
lang: uk
max_tokens: 96

variant:
  - {name: paper, uallm: true} # no grammar, no alignment, and the paper's scoring
  - {name: default}
instruction_lang: [en, native]
temperature: [0, 0.9]
shots: [0, 2, 4]
