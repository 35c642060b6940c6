"""Runs transformers and peft over the rows that spanqa made.

    python trainer.py job.json

It reports in lines of JSON on standard output. A line on standard input makes it
save its state and stop. The end of that input means spanqa is gone, and ends it at once.
"""

import json
import math
import os
import random
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import peft
import torch
import torch.distributed as dist
import transformers as hf

Record = dict[str, Any]
Batch = dict[str, torch.Tensor]

IGNORED = -100
HEADS = {"span": hf.AutoModelForQuestionAnswering, "choice": hf.AutoModelForMultipleChoice}
LEADS = os.environ.get("LOCAL_RANK", "0") == "0"  # one process on each host saves and reports


def report(event: str, **fields: object) -> None:
    if LEADS:
        print("\n" + json.dumps({"event": event, **fields}), flush=True)


def gather[T](mine: T) -> list[T]:
    """Returns a value from each process."""
    values = [mine] * (dist.get_world_size() if dist.is_initialized() else 1)
    if len(values) > 1:
        dist.all_gather_object(values, mine)
    return values


def flush(folder: Path) -> None:
    """Puts a folder's files on the disk, so that no power cut leaves them short."""
    for path in filter(Path.is_file, folder.iterdir()):
        with path.open("rb+") as file:
            os.fsync(file)


class Rows(torch.utils.data.Dataset):
    """A file with a row on each line, read as it is needed."""

    def __init__(self, path: str) -> None:
        self.file = Path(path).open("rb")  # noqa: SIM115 (it lasts as long as the process)
        self.offsets, self.lengths = [0], []
        for line in self.file:
            self.offsets.append(self.offsets[-1] + len(line))
            self.lengths.append(max(map(len, json.loads(line)["ids"])))

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, index: int) -> Record:
        self.file.seek(self.offsets[index])
        return json.loads(self.file.readline())


class ByLength(torch.utils.data.Sampler):
    """Shuffles rows into batches that need little padding. A resumed job gets the same order."""

    def __init__(self, lengths: list[int], batch: int, seed: int, epoch: Callable[[], int]) -> None:
        self.lengths, self.batch, self.seed, self.epoch = lengths, batch, seed, epoch

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[int]:
        def cut(rows: list[int], size: int) -> list[list[int]]:
            return [rows[at : at + size] for at in range(0, len(rows), size)]

        shuffler = random.Random(f"{self.seed} {self.epoch()}")
        for pool in cut(shuffler.sample(range(len(self)), len(self)), 16 * self.batch):
            batches = cut(sorted(pool, key=self.lengths.__getitem__), self.batch)
            batches.sort(key=lambda batch: (-len(batch), shuffler.random()))  # a short one comes last
            yield from (row for batch in batches for row in batch)


def collate(rows: list[Record], task: str, config: hf.PretrainedConfig) -> Batch:
    def pad(lists: list[list[int]], value: int) -> torch.Tensor:
        width = -(-max(map(len, lists)) // 8) * 8  # each new shape costs the kernels time and memory
        return torch.tensor([numbers + [value] * (width - len(numbers)) for numbers in lists])

    def inputs(field: str) -> list[list[int]]:  # rows with fewer options than others repeat their first
        return [tokens for row in rows for tokens in row[field] + row[field][:1] * (most - len(row[field]))]

    most = max(len(row["ids"]) for row in rows)
    ids, labels = inputs("ids"), pad([row["labels"] for row in rows], IGNORED)
    batch = {"input_ids": pad(ids, config.pad_token_id or 0), "attention_mask": pad([[1] * len(i) for i in ids], 0)}
    if getattr(config, "type_vocab_size", 0) > 1:
        batch["token_type_ids"] = pad(inputs("types"), 0)
    if task == "span":
        return batch | {"start_positions": labels[:, 0], "end_positions": labels[:, 1]}
    if task == "choice":
        batch = {name: tensor.unflatten(0, (len(rows), most)) for name, tensor in batch.items()}
        labels = labels[:, :most]
    return batch | {"labels": labels}


class Trainer(hf.Trainer):
    def _get_train_sampler(self, train_dataset: Rows | None = None) -> ByLength:
        # The sampler asks for the epoch: accelerate would not tell it when several processes resume.
        lengths, args = self.train_dataset.lengths, self.args
        return ByLength(lengths, args.train_batch_size, args.seed, lambda: int(self.state.epoch or 0))

    def save_model(self, output_dir: str, **_: object) -> None:
        # Under a base's old names, such as BERT's LayerNorm.gamma, weights would not be read back.
        if LEADS:
            self.model.save_pretrained(output_dir, save_original_format=False)


class ChoiceTrainer(Trainer):
    """Takes a label for each option in each window: 1 if the option is right, else 0."""

    def compute_loss(self, model: torch.nn.Module, inputs: Batch, return_outputs: bool = False, **_: object) -> object:
        labels = inputs.pop("labels")
        logits = model(**inputs).logits.float().masked_fill(labels == IGNORED, -math.inf)
        loss = (logits.logsumexp(1) - logits.masked_fill(labels != 1, -math.inf).logsumexp(1)).mean()
        right = labels.gather(1, logits.argmax(1, keepdim=True))[:, 0]
        return (loss, {"right": right}) if return_outputs else loss


class EarlyStop(hf.EarlyStoppingCallback):
    """Saves no state after the epoch that ends the job, since one that resumed from there would train on."""

    def on_evaluate(self, args: object, state: hf.TrainerState, control: hf.TrainerControl, **fields: object) -> None:
        super().on_evaluate(args, state, control, **fields)
        control.should_save &= self.early_stopping_patience_counter < self.early_stopping_patience


class Supervisor(hf.TrainerCallback):
    """Reports each step, and decides when to save and when to stop."""

    def __init__(self, job: Record, model: hf.PreTrainedModel) -> None:
        self.job, self.model, self.folder = job, model, Path(job["folder"])
        self.saved_at, self.due, self.asked_to_stop, self.stopped = time.monotonic(), False, False, False
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self) -> None:
        while os.read(0, 1):
            self.asked_to_stop = True
        os._exit(1)

    def save_model(self, name: str) -> None:
        if LEADS:
            self.model.save_pretrained(self.folder / "draft")
            flush(self.folder / "draft")
            shutil.rmtree(self.folder / name, ignore_errors=True)
            (self.folder / "draft").rename(self.folder / name)

    def on_train_begin(self, args: hf.TrainingArguments, state: hf.TrainerState, _: object, **__: object) -> None:
        if state.best_global_step:  # the folder may have been moved since
            state.best_model_checkpoint = str(self.folder / f"checkpoint-{state.best_global_step}")
        report("started", device=f"{args.device.type} {'bf16' if args.bf16 else 'fp32'}")

    def on_step_end(self, _: object, state: hf.TrainerState, control: hf.TrainerControl, **__: object) -> None:
        due = time.monotonic() - self.saved_at > self.job["save_seconds"]
        self.stopped, self.due = map(any, zip(*gather((self.asked_to_stop, due or self.asked_to_stop)), strict=True))
        step, kept = state.global_step, self.job["checkpoints"]
        if keep := step * kept // state.max_steps > (step - 1) * kept // state.max_steps:
            self.save_model(f"step-{step}")
        if not state.epoch.is_integer():
            control.should_evaluate |= keep and bool(self.job["held_out"]) and not self.job["patience"]
            control.should_save |= self.due

    def on_epoch_end(self, _: object, __: object, control: hf.TrainerControl, **___: object) -> None:
        control.should_save |= self.due  # after the epoch's score, which a resumed job would never make up

    def on_log(self, _: object, state: hf.TrainerState, __: object, logs: Record, **___: object) -> None:
        for name in ("loss", "grad_norm", "eval_loss"):
            if not math.isfinite(logs.get(name, 0)):
                report("diverged", step=state.global_step)
                sys.exit(1)
        report("log", **logs, step=state.global_step, steps=state.max_steps)

    def on_save(self, _: object, state: hf.TrainerState, __: object, **___: object) -> None:
        gather(None)  # each process has a part to write
        if LEADS:
            flush(saved := self.folder / f"checkpoint-{state.global_step}")
            (saved / "whole").touch()
        self.saved_at = time.monotonic()
        report("saved", step=state.global_step)
        if self.stopped:
            report("stopped")
            sys.exit(0)


def last_checkpoint(folder: Path) -> str | None:
    """Returns the newest state that every host saved whole, and removes those that some host did not."""
    saved = {path.name: (path / "whole").exists() for path in folder.glob("checkpoint-*")}
    shared = set.intersection(*gather({name for name, whole in saved.items() if whole}))
    for name in saved.keys() - shared if LEADS else ():
        shutil.rmtree(folder / name)
    return str(folder / max(shared, key=lambda name: (len(name), name))) if shared else None


def load(job: Record, bf16: bool) -> hf.PreTrainedModel:
    head, lora = HEADS.get(job["task"], hf.AutoModelForCausalLM), job["lora"]
    dtype = torch.bfloat16 if lora and bf16 else torch.float32
    # With dropout, a CPU's fused attention falls back to fp32 products, which take four times as long.
    attention = "eager" if job["task"] in HEADS and not torch.cuda.is_available() else None
    model = head.from_pretrained(job["base"], dtype=dtype, attn_implementation=attention)
    model.should_save_on_this_rank = lambda _: LEADS  # transformers would write on the first host alone
    if job["freeze_embeddings"]:
        model.get_input_embeddings().requires_grad_(False)
    if job["adapter"]:
        model = peft.PeftModel.from_pretrained(model, job["adapter"], is_trainable=True)
    elif lora:
        settings = {"r": lora["rank"], "lora_alpha": lora["alpha"], "lora_dropout": lora["dropout"]}
        config = peft.LoraConfig(task_type="CAUSAL_LM", target_modules=lora["targets"] or "all-linear", **settings)
        model = peft.get_peft_model(model, config)
        config.base_model_name_or_path = job["base_name"]
    return model


def arguments(job: Record) -> hf.TrainingArguments:
    cuda, choice = torch.cuda.is_available(), job["task"] == "choice"
    args = hf.TrainingArguments(
        **job["arguments"],
        output_dir=job["folder"],
        use_cpu=not cuda,
        bf16=torch.cuda.is_bf16_supported(including_emulation=False) if cuda else job["cpu_has_bf16"],
        activation_checkpointing=cuda and job["task"] not in HEADS,
        eval_strategy="epoch" if job["held_out"] else "no",
        save_strategy="epoch" if job["patience"] else "no",
        load_best_model_at_end=bool(job["patience"]),
        metric_for_best_model=("accuracy" if choice else "loss") if job["patience"] else None,
        prediction_loss_only=not choice,
        label_names=["start_positions", "end_positions"] if job["task"] == "span" else ["labels"],
        save_total_limit=3,
        save_on_each_node=True,
        restore_callback_states_from_checkpoint=True,
        logging_steps=1,
        logging_nan_inf_filter=False,
        remove_unused_columns=False,
        dataloader_pin_memory=cuda,
        disable_tqdm=True,
        report_to="none",
    )
    args._n_gpu = min(args.n_gpu, 1)  # several GPUs take a process each
    return args


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    args = arguments(job)
    if len(set(gather(job["digest"]))) > 1:
        raise ValueError("the hosts differ in their data or settings")
    hf.set_seed(args.seed)
    model = load(job, args.bf16)
    supervisor = Supervisor(job, model)
    trainer = (ChoiceTrainer if job["task"] == "choice" else Trainer)(
        model=model,
        args=args,
        train_dataset=Rows(job["rows"]),
        eval_dataset=Rows(job["held_out"]) if job["held_out"] else None,
        data_collator=lambda rows: collate(rows, job["task"], model.config),
        compute_metrics=lambda result: {"accuracy": float(result.predictions.mean())},
        callbacks=[supervisor, EarlyStop(job["patience"])] if job["patience"] else [supervisor],
    )
    trainer.remove_callback(hf.PrinterCallback)
    trainer.model_accepts_loss_kwargs &= job["task"] not in HEADS  # a head's loss is a mean over its batch
    checkpoint = last_checkpoint(supervisor.folder)
    args.eval_on_start = bool(job["held_out"]) and not checkpoint
    trainer.train(resume_from_checkpoint=checkpoint)

    supervisor.save_model("model")
    state = trainer.state
    report("done", step=state.best_global_step or state.global_step, history=state.log_history)
    if dist.is_initialized():
        dist.barrier()
        dist.destroy_process_group()


if __name__ == "__main__":
    main()
