"""The reader's network in torch: a backbone and its heads."""

import json
import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoModelForSequenceClassification

from agent.reader.heads import COLUMNS, LABELS, TOKEN_HEADS, WHOLE_HEADS

DEBERTA = "cross-encoder/nli-deberta-v3-xsmall"
MINILM = "sentence-transformers/all-MiniLM-L12-v2"
WIDTH, ATTENTION_HEADS, LONGEST = 384, 6, 256
FROZEN_LAYERS = 3
COMMON_PIECES = 33_000
# The backbone already tells contradiction (0), entailment (1) and neither (2), so the pair heads start from those.
INHERITED = {
    "sameness": {"same": 1, "related": 2},
    "relation": {"contradicts": 0, "corrects": 0, "weakens": 0, "repeats": 1, "neutral": 2, "supports": 2, "unlike": 2},
    "fidelity": {"faithful": 1, "distorts": 2},
    "outcome": {"fails": 0, "meets": 1, "silent": 2},
}


def pruned_tokenizer(texts: Iterable[str]) -> tuple[Tokenizer, list[int]]:
    """DeBERTa's commonest pieces and those that the texts use repeatedly, with the ids that they had."""
    path = hf_hub_download(DEBERTA, "tokenizer.json")
    spec, full = json.loads(Path(path).read_text(encoding="utf-8")), Tokenizer.from_file(path)
    pieces = spec["model"]["vocab"]
    used = Counter(token for text in texts for token in full.encode(text).ids)
    characters = [index for index, (piece, _) in enumerate(pieces) if len(piece) == 1][:600]
    # Ids 4 to 259 are byte pieces, which this tokeniser never emits.
    kept = sorted({*range(4), *range(260, COMMON_PIECES), *characters, *(t for t, n in used.items() if n >= 3)})
    spec["model"]["vocab"] = [[pieces[index][0], round(pieces[index][1], 3)] for index in kept]
    spec["added_tokens"] = spec["added_tokens"][:4]
    return Tokenizer.from_str(json.dumps(spec)), kept


def _bucket(distance: int) -> int:
    """DeBERTa's row for a relative position: exact up to 128, logarithmic beyond."""
    size = abs(distance)
    if size > 128:
        size = math.ceil(math.log(size / 128) / math.log(511 / 128) * 127) + 128
    return 256 + int(math.copysign(size, distance))


def _by_head(states: Tensor) -> Tensor:
    return states.reshape(states.shape[0], states.shape[1], ATTENTION_HEADS, WIDTH // ATTENTION_HEADS).transpose(1, 2)


def _skew(scores: Tensor) -> Tensor:
    """From [position, 2L distances] to [position, position], without a gather."""
    batch, heads, length, _ = scores.shape
    flat = scores.reshape(batch, heads, -1)[:, :, length - 1 : length - 1 + length * (2 * length - 1)]
    return flat.reshape(batch, heads, length, -1)[..., :length]


class Deberta(nn.Module):
    """DeBERTa-v3's forward pass, projecting only the relative positions in use rather than all 512."""

    def __init__(self, kept: list[int]) -> None:
        super().__init__()
        source = AutoModelForSequenceClassification.from_pretrained(DEBERTA)
        embeddings, encoder = source.deberta.embeddings, source.deberta.encoder
        self.pooler, self.layers = source.pooler.dense, encoder.layer
        self.inference_rows = source.classifier.weight.detach()
        with torch.no_grad():
            tokens = embeddings.LayerNorm(embeddings.word_embeddings.weight[kept])
            rows = [_bucket(distance) for distance in range(-LONGEST, LONGEST + 1)]
            distances = encoder.LayerNorm(encoder.rel_embeddings.weight)[rows]
        self.register_buffer("tokens", tokens, persistent=False)
        self.register_buffer("rising", distances, persistent=False)
        self.register_buffer("falling", distances.flip(0), persistent=False)
        self.layers[:FROZEN_LAYERS].requires_grad_(False)

    def forward(self, ids: Tensor) -> Tensor:
        return self._encode(functional.embedding(ids, self.tokens), ids == 0)

    def _near(self, projection: nn.Module, distances: Tensor, length: int) -> Tensor:
        window = slice(LONGEST + 1 - length, LONGEST + 1 + length)
        return _by_head(projection(distances[None, window])).transpose(2, 3)

    def _encode(self, states: Tensor, padding: Tensor) -> Tensor:
        length, hidden = states.shape[1], padding[:, None, None, :].float() * -1e4
        for index, layer in enumerate(self.layers):
            noisy = self.training and index >= FROZEN_LAYERS
            project, merge = layer.attention.self, layer.attention.output
            query, key = _by_head(project.query_proj(states)), _by_head(project.key_proj(states))
            scores = query @ key.transpose(2, 3)
            scores = scores + _skew(query @ self._near(project.key_proj, self.falling, length))
            scores = scores + _skew(key @ self._near(project.query_proj, self.rising, length)).transpose(2, 3)
            weights = (scores * (3 * WIDTH // ATTENTION_HEADS) ** -0.5 + hidden).softmax(-1)
            mixed = (weights @ _by_head(project.value_proj(states))).transpose(1, 2).reshape(states.shape)
            states = merge.LayerNorm(states + functional.dropout(merge.dense(mixed), 0.1, noisy))
            grown = layer.output.dense(functional.gelu(layer.intermediate.dense(states)))
            states = layer.output.LayerNorm(states + functional.dropout(grown, 0.1, noisy))
        return states


class MiniLM(nn.Module):
    """The backbone that DeBERTa is compared with."""

    def __init__(self) -> None:
        super().__init__()
        self.bert = AutoModel.from_pretrained(MINILM, add_pooling_layer=False, attention_probs_dropout_prob=0.0)
        self.pooler = nn.Linear(WIDTH, WIDTH)
        self.bert.embeddings.requires_grad_(False)
        self.bert.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)

    def forward(self, ids: Tensor) -> Tensor:
        separators = (ids == 102).long()
        second = (separators.cumsum(1) - separators).clamp(max=1)
        return self.bert(input_ids=ids, attention_mask=ids != 0, token_type_ids=second).last_hidden_state


class Network(nn.Module):
    """Token ids, padded with zeros, to logits for every token and for the whole input."""

    def __init__(self, backbone: Deberta | MiniLM) -> None:
        super().__init__()
        self.backbone = backbone
        self.token_head = nn.Linear(WIDTH, sum(map(len, TOKEN_HEADS.values())))
        self.whole_head = nn.Linear(WIDTH, sum(map(len, WHOLE_HEADS.values())))
        with torch.no_grad():
            self.token_head.weight.mul_(0.2)
            self.whole_head.weight.mul_(0.2)
            for head, rows in INHERITED.items() if isinstance(backbone, Deberta) else ():
                for label, row in rows.items():
                    column = COLUMNS[head].start + LABELS[head].index(label)
                    self.whole_head.weight[column] += 0.5 * backbone.inference_rows[row]

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        states = self.backbone(ids)
        return self.token_head(states), self.whole_head(functional.gelu(self.backbone.pooler(states[:, 0])))
