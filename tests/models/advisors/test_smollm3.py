"""The default model's architecture, its 4-bit form and its fallbacks, on tiny random weights."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from scipy.special import expit, softmax

from models.advisors.aims import Aims
from models.advisors.calls import Request
from models.advisors.embedded.conversion import convert
from models.advisors.embedded.decoder import Decoder
from models.advisors.embedded.graph import quantise
from models.advisors.embedded.model import load_model
from models.advisors.embedded.model_cache import ModelCache
from models.progress import Progress, Task
from models.study.advisor import EMBEDDED_MODEL
from tests.support.applicants import write_study
from tests.support.runs import fill_tables, table
from tests.support.tiny_model import CONFIG, cache_tiny_model, tiny_weights, write_tiny_model

SMALLER = "HuggingFaceTB/SmolLM2-360M-Instruct"


def plain_forward_pass(tokens, rotates):
    """The last hidden state, in float64, a head at a time and with rotation as complex multiplication."""
    weights = {
        name.removeprefix("model.").removesuffix(".weight"): it.astype(float)
        for name, it in tiny_weights().items()
    }
    turn = np.exp(1j * np.outer(np.arange(len(tokens)), CONFIG["rope_theta"] ** -(np.arange(16) / 16)))
    is_later = np.triu(np.ones((len(tokens),) * 2, dtype=bool), 1)

    def norm(x, name):
        return x / np.sqrt((x**2).mean(axis=1, keepdims=True) + 1e-6) * weights[name]

    x = weights["embed_tokens"][tokens]
    for layer in range(3):
        own = {name.split(".")[-1]: it for name, it in weights.items() if name.startswith(f"layers.{layer}.")}
        seen, heads = norm(x, f"layers.{layer}.input_layernorm"), []
        for head in range(4):
            q = (seen @ own["q_proj"].T)[:, head * 32 :][:, :32]
            k, v = ((seen @ own[name].T)[:, head // 2 * 32 :][:, :32] for name in ("k_proj", "v_proj"))
            q, k = ((it[:, :16] + 1j * it[:, 16:]) * (turn if rotates[layer] else 1) for it in (q, k))
            heads.append(softmax(np.where(is_later, -np.inf, (q @ k.conj().T).real / 32**0.5), axis=1) @ v)
        x = x + np.hstack(heads) @ own["o_proj"].T
        seen = norm(x, f"layers.{layer}.post_attention_layernorm")
        gate = seen @ own["gate_proj"].T
        x = x + (gate * expit(gate) * (seen @ own["up_proj"].T)) @ own["down_proj"].T
    return norm(x, "norm")[-1]


@pytest.mark.parametrize(("is_quantised", "tolerance"), [(False, 1e-5), (True, 0.05)])
def test_the_graph_gives_what_a_plain_forward_pass_gives(tmp_path, is_quantised, tolerance):
    """At 4 bits the weights are exact here, and what is left is the rounding of activations to 8 bits."""
    convert(write_tiny_model(tmp_path / "hub"), tmp_path / "ours", is_quantised, Task())
    decoder, shared = Decoder(tmp_path / "ours"), [5, 6, 7]
    first, second = [[8, 9], list(range(10, 160)), [4]], [[300], [], [20, 21, 22]]
    state = decoder.feed(decoder.feed(decoder.start(decoder.prefix(shared), 3), first), second)
    for row, found in enumerate(state.last):
        tokens = shared + first[row] + second[row]
        expected, all_rotated = (
            plain_forward_pass(tokens, it) for it in (CONFIG["no_rope_layers"], [1, 1, 1])
        )
        assert np.linalg.norm(found - expected) < tolerance * np.linalg.norm(expected)
        assert np.linalg.norm(found - all_rotated) > 0.1 * np.linalg.norm(expected)


def test_a_weight_is_rounded_to_the_nearest_of_sixteen_levels():
    row = np.zeros((1, 256), "f")
    row[0, :6] = [1.6, -1.6, -0.29, 0.31, 0.09, -1.41]
    row[0, 1] += 1e-3
    packed, scales = quantise(row)
    levels = np.stack([packed & 15, packed >> 4], axis=-1).reshape(2, 128).astype(int)
    restored = (levels - 8) * scales.T
    assert restored[0, :6] == pytest.approx([1.6, -1.4, -0.2, 0.4, 0, -1.4])
    assert not restored[1].any()


def test_the_4_bit_form_is_kept_and_writes_numbers_of_several_digits(hub_cache, tmp_path):
    cache_tiny_model(hub_cache, EMBEDDED_MODEL)
    model_cache = ModelCache(tmp_path / "model_cache", offline=True)
    load_model(EMBEDDED_MODEL, model_cache, Progress())
    shutil.rmtree(hub_cache)
    model, levels = load_model(EMBEDDED_MODEL, model_cache, Progress()), {"a": [], "b": []}
    parameters = {"temperature": 1.0, "response_format": Aims().schema(levels)}
    asked = [
        Request(
            "embedded", EMBEDDED_MODEL, "s", str(n), parameters, 1, ("a", "b"), format="aims", levels=levels
        )
        for n in range(12)
    ]
    replies = [reply for _, reply in model.answer(asked)]
    assert {type(aim) for reply in replies for aim in json.loads(reply.content).values()} <= {int, float}
    assert replies[0].served_model == f"{EMBEDDED_MODEL}@aaaaaaaaaaaa at 4 bits"
    assert "207" in model.chat.numerals


def advisor_row(extra=""):
    write_study(Path.cwd(), extra, agents=3)
    run = fill_tables()
    return table(run, "advisors").row(0, named=True), " ".join(it for it, _ in run.progress.announced)


def test_offline_the_best_model_at_hand_answers_and_the_run_says_so(hub_cache):
    assert advisor_row()[0]["advisor_status"] == "unavailable"
    for name in (SMALLER, "HuggingFaceTB/SmolLM2-135M-Instruct"):
        cache_tiny_model(hub_cache, name)
    row, said = advisor_row()
    assert row["model"] == SMALLER
    assert row["advisor_status"] == "complete"
    assert f"--offline downloads nothing), so local is {SMALLER}" in said
    named, _ = advisor_row(f'[advisors.local]\nmodel = "{EMBEDDED_MODEL}"')
    assert named["model"] == EMBEDDED_MODEL
    assert named["advisor_status"] == "unavailable"


@pytest.mark.parametrize("short_of", ["memory", "disk"])
def test_a_machine_that_is_too_small_is_told_why_and_stored_replies_need_no_model(
    hub_cache, monkeypatch, short_of
):
    cache_tiny_model(hub_cache, EMBEDDED_MODEL)
    monkeypatch.setenv("COUNTERPLAY_CACHE", "cache")

    def run_with(gigabytes):
        free = {"memory": 100e9, "disk": 100e9, short_of: gigabytes * 1e9}
        monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=free["memory"]))
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free["disk"]))
        return advisor_row()[0]

    assert f"GB of {short_of}" in run_with(2)["reason"]
    assert run_with(3)["advisor_status"] == "complete"
    cache_tiny_model(hub_cache, SMALLER)
    shutil.rmtree("cache")
    assert run_with(2)["model"] == EMBEDDED_MODEL
    assert run_with(2)["advisor_status"] == "complete"
