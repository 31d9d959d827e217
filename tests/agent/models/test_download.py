import asyncio
import json
import shutil
import subprocess
import sys
from pathlib import Path

import gguf
import numpy as np
import pytest

from agent.errors import BadSetting, ModelError
from agent.models import Progress, open_model, terminal_progress
from agent.models.weights import Converted, HubFile
from agent.settings import load_settings
from tests.mock_server import MockHub

EMBEDDINGS = np.random.default_rng(0).normal(size=(64, 32768)).astype(np.float32)


def source_files():
    """The smallest repository that can be converted, with 4 MB of weights."""
    data = (EMBEDDINGS.view(np.uint32) >> 16).astype("<u2").tobytes()
    entry = {"dtype": "BF16", "shape": EMBEDDINGS.shape, "data_offsets": [0, len(data)]}
    header = json.dumps({"model.embed_tokens.weight": entry}).encode()
    counts = ["num_hidden_layers", "max_position_embeddings", "hidden_size", "intermediate_size", "vocab_size"]
    counts += ["num_attention_heads", "num_key_value_heads", "rope_theta", "rms_norm_eps"]
    tokenizer = {"added_tokens": [], "model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": ["a b"]}}
    return {
        "config.json": json.dumps(dict.fromkeys(counts, 1)).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": b"{}",
        "model.safetensors": len(header).to_bytes(8, "little") + header + data,
        "q4/m.gguf": data,
    }


@pytest.fixture
def hub(monkeypatch):
    with MockHub(source_files()) as mock:
        monkeypatch.setenv("HF_ENDPOINT", mock.url)
        monkeypatch.setenv("HF_TOKEN", "hf_private")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        yield mock


@pytest.fixture
def weights(tmp_path):
    return HubFile(tmp_path, "owner/repo", "q4/m.gguf")


def ignore(progress):
    pass


def ranges_fetched(hub):
    return [sent.headers.get("range") for sent in hub.requests if sent.path.startswith("/storage")]


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


async def test_the_source_is_fetched_converted_and_removed_and_never_needed_again(hub, tmp_path):
    weights, seen = Converted(tmp_path, "owner/repo"), []
    path = await weights.obtain(seen.append)
    tensor = gguf.GGUFReader(path).tensors[0]
    assert np.allclose(gguf.dequantize(tensor.data, tensor.tensor_type), EMBEDDINGS, atol=0.06)
    assert list(dict.fromkeys(progress.stage for progress in seen)) == ["downloading", "verifying", "converting"]
    size = sum(len(content) for name, content in hub.files.items() if not name.endswith(".gguf"))
    assert Progress("downloading", "owner/repo", size, size) in seen
    assert not list(tmp_path.rglob("*.safetensors"))
    assert not any("authorization" in sent.headers for sent in hub.requests)
    hub.requests.clear()
    assert await weights.obtain(ignore) == path
    assert hub.requests == []


@pytest.mark.parametrize("afterwards", [None, "no_ranges"])
async def test_a_dropped_download_resumes(hub, weights, afterwards):
    hub.fault = "dropped"
    with pytest.raises(ModelError, match="it will resume") as caught:
        await weights.obtain(ignore)
    assert caught.value.code == "download_failed" and not weights.path.exists()
    hub.fault = afterwards
    assert (await weights.obtain(ignore)).read_bytes() == hub.files["q4/m.gguf"]
    assert ranges_fetched(hub) == [None, f"bytes={2**21}-"]


async def test_a_killed_process_leaves_a_download_that_the_next_one_finishes(hub, weights, tmp_path):
    hub.fault = "stalled"
    code = (
        "import asyncio, pathlib, sys; from agent.models.weights import HubFile;"
        "asyncio.run(HubFile(pathlib.Path(sys.argv[1]), 'owner/repo', 'q4/m.gguf').obtain(id))"
    )
    seen = []
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], cwd=Path(__file__).parents[3]) as first:
        try:
            await until(lambda: any(file.stat().st_size for file in tmp_path.rglob("m.gguf")))
            hub.fault = None
            second = asyncio.create_task(weights.obtain(seen.append))
            await until(lambda: seen)
        finally:
            first.kill()
    assert (await second).read_bytes() == hub.files["q4/m.gguf"]
    assert seen[0].stage == "waiting" and ranges_fetched(hub)[-1] is not None


async def test_an_interrupted_conversion_is_redone_without_a_second_download(hub, tmp_path):
    weights = Converted(tmp_path, "owner/repo")
    first = asyncio.create_task(weights.obtain(lambda at: at.stage == "converting" and at.done and first.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await first
    assert not weights.path.exists()
    assert gguf.GGUFReader(await weights.obtain(ignore)).tensors[0].name == "token_embd.weight"
    assert ranges_fetched(hub) == [None]


async def test_a_corrupt_download_is_discarded(hub, weights):
    hub.fault = "corrupt"
    with pytest.raises(ModelError, match="arrived damaged"):
        await weights.obtain(ignore)
    hub.fault = None
    assert (await weights.obtain(ignore)).read_bytes() == hub.files["q4/m.gguf"]


@pytest.mark.parametrize("damage", [lambda good: good[:1000], lambda good: good[:-1] + bytes([good[-1] ^ 1])])
async def test_a_file_damaged_in_the_cache_is_fetched_again(hub, weights, damage):
    path = await weights.obtain(ignore)
    path.write_bytes(damage(path.read_bytes()))
    assert (await weights.obtain(ignore)).read_bytes() == hub.files["q4/m.gguf"]


async def test_two_users_of_one_cache_download_once(hub, weights):
    await asyncio.gather(weights.obtain(ignore), weights.obtain(ignore))
    assert ranges_fetched(hub) == [None]


async def test_a_full_disk_is_reported_before_the_download(hub, weights, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(ModelError, match="CONFIDENCE_MODEL_CACHE"):
        await weights.obtain(ignore)
    assert ranges_fetched(hub) == []


async def test_a_cache_that_cannot_be_written_is_named(hub, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ModelError, match="CONFIDENCE_MODEL_CACHE"):
        await HubFile(tmp_path / "file", "owner/repo", "q4/m.gguf").obtain(ignore)


async def test_offline_mode_asks_the_hub_for_nothing(hub, weights, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(ModelError, match="HF_HUB_OFFLINE"):
        await weights.obtain(ignore)
    assert hub.requests == []


async def test_a_wrong_hub_name_says_so(hub, tmp_path):
    model = open_model(load_settings(model="gguf:owner/repo/nothing.gguf", model_cache=tmp_path))
    with pytest.raises(ModelError, match="HTTP 404"):
        await model.prepare()
    assert hub.requests[0].path == "/owner/repo/resolve/main/nothing.gguf"
    assert hub.requests[0].headers["authorization"] == "Bearer hf_private"
    assert model.progress is None


@pytest.mark.parametrize("name", ["m.gguf", "a/m.gguf", "/a/b/m.gguf", "./a/b/m.gguf", "a/b/../m.gguf", "~/a/m.gguf"])
def test_a_mistyped_path_is_never_taken_for_a_hub_name(name):
    with pytest.raises(BadSetting, match="There is no file"):
        open_model(load_settings(model=f"gguf:{name}"))


async def test_stop_leaves_the_download_running_and_closing_ends_it(hub, tmp_path):
    hub.fault = "stalled"
    model = open_model(load_settings(model="embedded", model_cache=tmp_path))
    stopped, waiting = asyncio.create_task(model.prepare()), asyncio.create_task(model.prepare())
    await until(lambda: model.progress and model.progress.done > 2**20)
    stopped.cancel()
    await asyncio.wait([stopped])
    assert model.progress.stage == "downloading" and not waiting.done()
    await model.aclose()
    with pytest.raises(ModelError, match="shut down"):
        await waiting
    assert ranges_fetched(hub) == [None]


def test_a_log_gets_one_line_a_stage_with_the_size(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "0")
    with terminal_progress() as show:
        for done in range(3):
            show(Progress("downloading", "a/[b]", done, 3_422_777_952))
        show(Progress("loading", "a/[b]"))
    assert capsys.readouterr() == ("", "Downloading a/[b] (3.4 GB, once)\nLoading a/[b]\n")
