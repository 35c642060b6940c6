# Jagodić: how much of a German score is due to the prompt, and to the way it is read?
# Its subsamples come from `spanqa data sample --by`, and its translations from `spanqa data translate`.
data: data/de-quiz.csv
lang: de
instruction_lang: native
method: generate

variant:
  - {name: german}
  - {name: english, instruction_lang: en}
  - {name: options-on-one-line, inline_options: true}
  - {name: step-by-step, step_by_step: true, max_tokens: 256}
  - {name: 1-shot, no_instruction: true, raw: true, shots: 1}
  - {name: 3-shot, no_instruction: true, raw: true, shots: 3}
  - {name: 5-shot, no_instruction: true, raw: true, shots: 5}
  - {name: llama2, chat_template: llama2, no_cue: true}
  - {name: chatml, chat_template: chatml}
  - {name: alpaca, chat_template: "alpaca:de", no_cue: true}
  - {name: letter, method: letter, raw: true}
  - {name: cloze, method: cloze, per: token}
  - {name: open-answers, method: text, data: data/de-lesen.jsonl} # em is the thesis's quasi-exact match
  - {name: contamination, method: perplexity, instruction_lang: null, metrics: [min_k, perplexity], min_k: 0.2}
