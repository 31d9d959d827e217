"""SmolLM2's published safetensors to GGUF, with numpy alone and one tensor in memory at a time."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

Kind = gguf.GGMLQuantizationType

_ROWS_AT_A_TIME = 256


@dataclass(frozen=True)
class _Tensor:
    name: str
    shape: tuple[int, ...]
    offset: int
    kind: Kind


def convert(source: Path, target: Path, report: Callable[[int, int], None], weights: Kind = Kind.Q4_0) -> None:
    """Write `target` from the files in `source`, reporting the source bytes done and their total."""
    config = json.loads((source / "config.json").read_bytes())
    tensors = _tensors(source / "model.safetensors", weights)
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{weights.name}"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    _add_tokenizer(writer, source)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for tensor in tensors:
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, tensor.kind))
        name = f"{names[tensor.name.removesuffix('.weight')]}.weight"
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, raw_dtype=tensor.kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()

    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    done, total = 0, sum(2 * math.prod(tensor.shape) for tensor in tensors)
    for tensor in tensors:
        bits = np.fromfile(source / "model.safetensors", "<u2", math.prod(tensor.shape), offset=tensor.offset)
        rows = bits.reshape(-1, tensor.shape[-1])
        if count := heads.get(tensor.name.split(".")[-2]):
            # Rotary pairs are the two halves of a head in the source, and neighbours in llama.cpp.
            rows = rows.reshape(count, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)
        writer.write_tensor_data(_quantise(rows, tensor.kind))
        done += bits.nbytes
        report(done, total)
    writer.close()


def _tensors(path: Path, weights: Kind) -> list[_Tensor]:
    """The header is read here because the safetensors package cannot hand bfloat16 to numpy."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        start = file.tell()
    header.pop("__metadata__", None)
    tensors = []
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            raise ValueError(f"{name} is {entry['dtype']}, and only BF16 can be converted")
        # The embeddings are also the output layer, where four bits cost the most accuracy.
        kind = Kind.F32 if len(entry["shape"]) == 1 else Kind.Q8_0 if "embed_tokens" in name else weights
        tensors.append(_Tensor(name, tuple(entry["shape"]), start + entry["data_offsets"][0], kind))
    return tensors


def _quantise(rows: NDArray[np.uint16], kind: Kind) -> NDArray[np.generic]:
    blocks = (rows[first : first + _ROWS_AT_A_TIME] for first in range(0, len(rows), _ROWS_AT_A_TIME))
    # A bfloat16 is the top half of a float32.
    return np.concatenate([gguf.quantize((block.astype(np.uint32) << 16).view(np.float32), kind) for block in blocks])


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    control = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)
