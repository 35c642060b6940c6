"""Saves a tiny random model of each family, and an adapter for it, and scores a text with both.

Reads {"dir": FOLDER, "text": TEXT}. Prints, for each model's name, the text's token ids and
their log-probabilities, without the adapter and with it.
"""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

SPECIAL = ["<unk>", "<s>", "</s>"]
WORDS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|DIGITS| ?[^\s\p{L}\p{N}]+[\r\n]*|"
SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
UPPER, LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
LEAD = r"[^\r\n\p{L}\p{N}]?"
LLAMA3 = WORDS.replace("DIGITS", r"\p{N}{1,3}") + SPACES
QWEN = WORDS.replace("DIGITS", r"\p{N}") + SPACES
TEKKEN = rf"{LEAD}{UPPER}*{LOWER}+|{LEAD}{UPPER}+{LOWER}*|" + r"\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|" + SPACES
STRETCH = {"rope_theta": 500.0, "factor": 4.0, "original_max_position_embeddings": 64}

# name: (model type, the pattern that finds words or None for SentencePiece, whether BOS is added, config)
MODELS: dict[str, tuple[str, str | None, bool, dict[str, Any]]] = {
    "llama2": ("llama", None, True, {"rope_parameters": {"rope_type": "linear", "factor": 2.0}}),
    "llama3": (
        "llama",
        LLAMA3,
        True,
        {"rope_parameters": {"rope_type": "llama3", "low_freq_factor": 1.0, "high_freq_factor": 4.0, **STRETCH}},
    ),
    "mistral": ("mistral", TEKKEN, True, {"head_dim": 32}),
    "smollm3": ("smollm3", LLAMA3, False, {}),
    "qwen2": ("qwen2", QWEN, False, {"rope_parameters": {"rope_type": "yarn", **STRETCH}}),
    "qwen3": ("qwen3", QWEN, False, {"head_dim": 32, "tie_word_embeddings": True}),
}


def learn_tokenizer(text: str, pattern: str | None, adds_bos: bool) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE(byte_fallback=pattern is None, ignore_merges=adds_bos and pattern is not None))
    trainer = partial(trainers.BpeTrainer, special_tokens=SPECIAL, show_progress=False)
    if pattern is None:
        tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
        tokenizer.train_from_iterator(text.split()[:-1], trainer(vocab_size=110))
        spec = json.loads(tokenizer.to_str())
        vocabulary = spec["model"]["vocab"]
        vocabulary.update({f"<0x{byte:02X}>": len(vocabulary) + byte for byte in range(256)})
        tokenizer = Tokenizer.from_str(json.dumps(spec))
    else:
        as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Split(Regex(pattern), "isolated"), as_bytes])
        tokenizer.train_from_iterator([text], trainer(vocab_size=340, initial_alphabet=as_bytes.alphabet()))
    if adds_bos:
        tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    return tokenizer


def score(model: torch.nn.Module, ids: list[int]) -> list[float]:
    row = torch.tensor([1, *ids])
    return model(row[None, :-1]).logits[0].log_softmax(-1).gather(1, row[1:, None])[:, 0].tolist()


def make(folder: Path, text: str) -> dict[str, Any]:
    kind, pattern, adds_bos, settings = MODELS[folder.name]
    tokenizer = learn_tokenizer(text, pattern, adds_bos)
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, unk_token="<unk>", bos_token="<s>", eos_token="</s>"
    ).save_pretrained(folder)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=384,
        hidden_size=64,
        intermediate_size=96,
        num_hidden_layers=4,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=256,
        bos_token_id=1,
        eos_token_id=2,
        pad_token_id=0,
        **settings,
    )
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    for weights in model.parameters():  # norms and biases too, which start as ones and zeros
        weights.add_(torch.randn_like(weights) * 0.15)
    model.save_pretrained(folder, max_shard_size="400KB")
    ids = tokenizer.encode(text, add_special_tokens=False).ids
    base = score(model, ids)

    lora = peft.LoraConfig(
        r=4, lora_alpha=2, target_modules="all-linear", init_lora_weights=False, use_rslora=kind == "mistral"
    )
    adapted = peft.get_peft_model(model, lora).eval()
    adapted.save_pretrained(folder / "adapter")
    return {"ids": ids, "base": base, "adapted": score(adapted, ids)}


def main() -> None:
    job = json.load(sys.stdin)
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    torch.manual_seed(0)
    json.dump({name: make(Path(job["dir"], name), job["text"]) for name in MODELS}, sys.stdout)


if __name__ == "__main__":
    main()
