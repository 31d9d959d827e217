"""Tunes the sentence encoder to tell the guides' situations apart, and ships it. docs/reader.md gives the command."""

import argparse
import copy
import tempfile
from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from agent.guides import Guides
from agent.reader.sentences import MODEL, MOST_TOKENS
from evals.reader.examples import Message, read_split

BACKBONE = "sentence-transformers/all-MiniLM-L6-v2"
BATCH, KEPT_A_BATCH = 24, 12
SHARPNESS, KEEPING = 20, 8


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(BACKBONE)
        self.bert = AutoModel.from_pretrained(BACKBONE, add_pooling_layer=False, attn_implementation="eager")
        self.bert.embeddings.requires_grad_(False)

    def forward(self, ids: Tensor) -> Tensor:
        """One text, as the product runs it."""
        states = self.bert.embeddings(input_ids=ids, token_type_ids=torch.zeros_like(ids))
        return functional.normalize(self.bert.encoder(states).last_hidden_state.mean(1))

    def vectors(self, texts: Sequence[str]) -> Tensor:
        batch = self.tokenizer(list(texts), padding=True, truncation=True, max_length=MOST_TOKENS, return_tensors="pt")
        states = self.bert(**batch).last_hidden_state
        return functional.normalize((states * batch["attention_mask"][..., None]).sum(1))


def batches(random: Random) -> list[list[tuple[str, int]]]:
    examples = [(text, n) for n, guide in enumerate(Guides().all) for text in guide.examples]
    examples.sort(key=lambda example: len(example[0]) + 20 * random.random())
    drawn = [examples[start : start + BATCH] for start in range(0, len(examples), BATCH)]
    random.shuffle(drawn)
    return drawn


def train(encoder: Encoder, epochs: int, rate: float) -> None:
    """Each opening is drawn to its guide's centre. Questions and answers are held where they were, for other uses."""
    random, guides, original = Random(0), Guides().all, copy.deepcopy(encoder).eval()
    others = [question.text for guide in guides for question in guide.questions]
    others += [m.text for m in read_split("train") if isinstance(m, Message) and not m.opening and len(m.text) < 120]
    with torch.no_grad():
        firsts = [original.vectors(guide.examples[:6]).mean(0) for guide in guides]
    centres = nn.Parameter(functional.normalize(torch.stack(firsts)))
    weights = [weights for weights in encoder.parameters() if weights.requires_grad]
    optimiser = torch.optim.AdamW([{"params": weights}, {"params": [centres], "lr": 5e-4}], fused=True)
    for epoch in range(epochs):
        drawn = batches(random)
        for step, batch in enumerate(drawn):
            done = (epoch + step / len(drawn)) / epochs
            optimiser.param_groups[0]["lr"] = rate * min(0.05 + 50 * done, 1 - done)
            texts, wanted = zip(*batch, strict=True)
            nearness = encoder.train().vectors(texts) @ functional.normalize(centres).T
            loss = functional.cross_entropy(SHARPNESS * nearness, torch.tensor(wanted))
            kept = random.sample(others, KEPT_A_BATCH)
            with torch.no_grad():
                places = original.vectors(kept)
            drift = 1 - (encoder.eval().vectors(kept) * places).sum(1).mean()
            (loss + KEEPING * drift).backward()
            optimiser.step()
            optimiser.zero_grad()
            if step % 50 == 0:
                print(f"{done:.0%}: loss {loss.item():.2f}, drift {drift.item():.3f}", flush=True)


def export(encoder: Encoder, file: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        wide = Path(folder, "wide.onnx")
        ids, axes = torch.arange(100, 109)[None], {"ids": {1: "length"}}
        torch.onnx.export(encoder.eval(), (ids,), wide, input_names=["ids"], dynamic_axes=axes, dynamo=False)
        # Unsigned bytes, since signed ones can saturate on processors without VNNI.
        quantize_dynamic(wide, file, per_channel=True, weight_type=QuantType.QUInt8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--rate", type=float, default=1e-4)
    parser.add_argument("--to", type=Path, default=MODEL / "encoder.onnx")
    options = parser.parse_args()
    torch.manual_seed(0)
    encoder = Encoder()
    train(encoder, options.epochs, options.rate)
    export(encoder, options.to)


if __name__ == "__main__":
    main()
