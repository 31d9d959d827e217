"""Trains the reader on a CPU for a fixed time. docs/reader.md gives the commands."""

import argparse
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import onnx
import torch
from onnx import numpy_helper
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from agent.guides import Guides
from agent.reader.heads import COLUMNS, LABELS, SPAN_HEADS, WHOLE_HEADS, WORD_HEADS
from agent.reader.words import OPENING_CUE, Vocabulary
from evals.reader.circa import read_circa
from evals.reader.examples import DATA, Message, Pair, read_folder
from evals.reader.lessons import Labels, Lesson, Teacher
from evals.reader.network import LONGEST, MINILM, Deberta, MiniLM, Network, pruned_tokenizer

TOKENS_A_BATCH = 640
OPENINGS_AN_EPOCH = 600
ZERO = 128
"""The byte that stands for zero in the shipped weights."""
WEIGHTS = {"firmness": 1.5, "kind": 0.5, "polarity": 0.4, "foreign": 0.5, "volunteers": 0.5, "cut": 0.6, "option": 0.3}


def build(backbone: str, examples: Sequence[Message | Pair]) -> tuple[Network, Tokenizer]:
    if backbone == "minilm":
        tokenizer = Tokenizer.from_pretrained(MINILM)
        tokenizer.no_padding()
        return Network(MiniLM()), tokenizer
    texts = (f"{e.question} {e.text}" if isinstance(e, Message) else f"{e.first} {e.second}" for e in examples)
    tokenizer, kept = pruned_tokenizer(texts)
    return Network(Deberta(kept)), tokenizer


def resume(network: Network, path: Path) -> None:
    """Heads added since those weights were saved come last, and keep their first values."""
    if path.suffix == ".onnx":
        stored = {t.name: torch.tensor(numpy_helper.to_array(t)) for t in onnx.load(path).graph.initializer}
        saved = {name.removeprefix("network."): values for name, values in stored.items()}
        for name in [name.removesuffix(".steps") for name in saved if name.endswith(".steps")]:
            saved[name] = ((saved[f"{name}.steps"].float() - ZERO) * saved[f"{name}.scales"]).T
    else:
        saved = torch.load(path)
    for name, weights in network.state_dict().items():
        weights[: len(saved[name])] = saved[name]


def batches(lessons: Sequence[Lesson], random: Random) -> list[list[Lesson]]:
    """Lessons of like length go together, so little work is spent on padding."""
    groups: list[list[Lesson]] = [[]]
    for lesson in sorted(lessons, key=lambda lesson: len(lesson.ids) + random.random()):
        if groups[-1] and (len(groups[-1]) + 1) * len(lesson.ids) > TOKENS_A_BATCH:
            groups.append([])
        groups[-1].append(lesson)
    random.shuffle(groups)
    return groups


def padded(lessons: Sequence[Lesson]) -> Tensor:
    return torch.nn.utils.rnn.pad_sequence([torch.tensor(lesson.ids) for lesson in lessons], batch_first=True)


def _loss(logits: Tensor, labels: Sequence[Labels], heads: Sequence[str], share: Tensor | float = 1.0) -> Tensor:
    total = logits.new_zeros(())
    for head in heads:
        wanted = torch.tensor([LABELS[head].index(row[head]) if row.get(head) else -100 for row in labels])
        smoothing = 0.0 if head in WORD_HEADS else 0.02
        each = functional.cross_entropy(logits[:, COLUMNS[head]], wanted, reduction="none", label_smoothing=smoothing)
        total = total + WEIGHTS.get(head, 1.0) * (each * share).sum()
    return total


def loss_of(network: Network, lessons: Sequence[Lesson]) -> Tensor:
    tokens, whole = network(padded(lessons))
    loss = 1.5 * _loss(whole, [lesson.whole for lesson in lessons], list(WHOLE_HEADS))
    words = [(row, at, labels) for row, lesson in enumerate(lessons) for at, labels in lesson.words]
    if words:
        rows, positions, word_labels = zip(*words, strict=True)
        loss = loss + _loss(tokens[list(rows), list(positions)], word_labels, list(WORD_HEADS))
        spans = [(tokens[row, a:b], labels) for row, lesson in enumerate(lessons) for a, b, labels in lesson.spans]
        pooled = torch.stack([logits.mean(0) for logits, _ in spans])
        loss = loss + 0.7 * _loss(pooled, [labels for _, labels in spans], list(SPAN_HEADS))
        # Every token learns its span's labels too, so a claim stays hedged even if it is cut from its hedge.
        shares = torch.cat([torch.full((len(logits),), 1 / len(logits)) for logits, _ in spans])
        each = [labels for logits, labels in spans for _ in logits]
        loss = loss + 0.3 * _loss(torch.cat([logits for logits, _ in spans]), each, list(SPAN_HEADS), shares)
    return loss / 20


def _stream(vocabulary: Vocabulary, options: argparse.Namespace, worker: int) -> Iterator[list[Lesson]]:
    circa = read_circa(options.circa, votes_for_conditional=4)
    # The guides' longer examples teach that a story with many details can still be about one thing.
    openings = [Pair(g.pattern, OPENING_CUE, text) for g in Guides().all for text in g.openings if len(text) > 150]
    for epoch in range(1_000):
        random = Random(f"{options.seed} {epoch}")
        sample = random.sample(circa, min(options.circa_rows, len(circa)))
        examples = [*read_folder(options.data), *random.sample(openings, OPENINGS_AN_EPOCH)]
        lessons = Teacher(vocabulary, random).epoch(examples, sample)
        drawn = batches([lesson for lesson in lessons if len(lesson.ids) <= LONGEST], random)
        print(f"epoch {epoch}: {len(drawn)} batches", flush=True)
        yield from drawn[worker :: options.workers]


def _work(network: Network, vocabulary: Vocabulary, options: argparse.Namespace, worker: int) -> None:
    torch.manual_seed(worker)
    body = [weights for weights in network.backbone.parameters() if weights.requires_grad]
    heads = [*network.token_head.parameters(), *network.whole_head.parameters()]
    # Each worker's momentum sees only its own share of the steps, so it must fade faster.
    betas = (0.9**options.workers, 0.99)
    optimiser = torch.optim.AdamW([{"params": body}, {"params": heads}], betas=betas, fused=True)
    began, tokens, recent = time.monotonic(), 0, 0.0
    for step, lessons in enumerate(_stream(vocabulary, options, worker), 1):
        elapsed = time.monotonic() - began
        if elapsed > 60 * options.minutes:
            return
        rate = options.rate * min(
            step * options.workers / 50, 1.0, (1 - elapsed / (60 * options.minutes)) / options.decay
        )
        optimiser.param_groups[0]["lr"], optimiser.param_groups[1]["lr"] = rate, 8 * rate
        loss = loss_of(network, lessons)
        loss.backward()
        torch.nn.utils.clip_grad_norm_([*body, *heads], 5.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        tokens, recent = tokens + sum(len(lesson.ids) for lesson in lessons), recent + loss.item()
        if step % 25 == 0:
            print(f"worker {worker} step {step}: loss {recent / 25:.2f}, {tokens} tokens, {elapsed:.0f} s", flush=True)
            recent = 0.0
            if worker == 0:
                torch.save(network.state_dict(), options.out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the checkpoint to write")
    parser.add_argument("--circa", type=Path, required=True, help="Circa's training rows")
    parser.add_argument("--circa-rows", type=int, default=2_500, help="how many of them to draw for each epoch")
    parser.add_argument("--data", type=Path, default=DATA / "train")
    parser.add_argument("--backbone", choices=["deberta", "minilm"], default="deberta")
    parser.add_argument("--resume", type=Path, help="a checkpoint, or the shipped encoder.onnx, to start from")
    parser.add_argument("--minutes", type=float, default=75)
    parser.add_argument("--rate", type=float, default=1e-4)
    parser.add_argument("--decay", type=float, default=0.8, help="the last share of the time, when the rate falls")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    network, tokenizer = build(options.backbone, read_folder(options.data))
    if options.resume:
        resume(network, options.resume)
    # Workers update shared weights without waiting for each other, so one busy core does not stall the rest.
    network.share_memory().train()
    arguments = (network, Vocabulary(tokenizer), options)
    fork = torch.multiprocessing.get_context("fork")
    workers = [fork.Process(target=_work, args=(*arguments, worker)) for worker in range(options.workers)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    if any(worker.exitcode for worker in workers):
        raise SystemExit("A worker failed; its error is above.")
    torch.save(network.state_dict(), options.out)


if __name__ == "__main__":
    main()
