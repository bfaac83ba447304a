"""A SmolLM3 with tiny random weights, in the hub's cache or on a hub of its own."""

import hashlib
import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import ml_dtypes
import numpy as np
from safetensors.numpy import save_file
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers

REVISION = "a" * 40
CONFIG = {
    "model_type": "smollm3",
    "tie_word_embeddings": True,
    "num_hidden_layers": 3,
    "hidden_size": 128,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "no_rope_layers": [1, 0, 1],
    "rope_theta": 100.0,
    "rms_norm_eps": 1e-6,
}
VOCABULARY = 1400


def tiny_weights():
    """Every matrix is exact at 4 bits: whole multiples of 1/32, of which each block's largest is ±8."""
    random = np.random.default_rng(0)

    def matrix(rows, columns):
        levels = random.integers(-7, 8, (rows, columns))
        levels[:, ::128] = random.choice([-8, 8], (rows, columns // 128))
        return levels / 32

    weights = {"embed_tokens": matrix(VOCABULARY, 128), "norm": random.uniform(0.5, 1.5, 128)}
    shapes = {"q": (128, 128), "k": (64, 128), "v": (64, 128), "o": (128, 128)}
    for layer in range(3):
        own = {f"self_attn.{name}_proj": matrix(*shape) for name, shape in shapes.items()}
        own |= {f"mlp.{name}_proj": matrix(256, 128) for name in ("gate", "up")}
        own |= {"mlp.down_proj": matrix(128, 256)}
        own |= {f"{name}_layernorm": random.uniform(0.3, 0.9, 128) for name in ("input", "post_attention")}
        weights |= {f"layers.{layer}.{name}": value for name, value in own.items()}
    return {f"model.{name}.weight": value.astype(ml_dtypes.bfloat16) for name, value in weights.items()}


def write_tiny_model(folder):
    """Write it in two shards, with tokens of up to three digits."""
    folder.mkdir(parents=True)
    weights = tiny_weights()
    shards = {name: f"model-{number % 2}.safetensors" for number, name in enumerate(weights)}
    for shard in set(shards.values()):
        save_file({name: it for name, it in weights.items() if shards[name] == shard}, folder / shard)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    (folder / "config.json").write_text(json.dumps(CONFIG))
    tokenizer = Tokenizer(models.BPE())
    in_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    runs = pre_tokenizers.Split(Regex(r"\d{1,3}|."), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([runs, in_bytes])
    special = ["<|im_start|>", "<|im_end|>"]
    trainer = trainers.BpeTrainer(
        vocab_size=VOCABULARY,
        special_tokens=special,
        initial_alphabet=in_bytes.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator([f"{number:03}" for number in range(1000)], trainer)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def cache_tiny_model(hub_cache, name):
    repository = hub_cache / f"models--{name.replace('/', '--')}"
    (repository / "refs").mkdir(parents=True)
    (repository / "refs" / "main").write_text(REVISION)
    return write_tiny_model(repository / "snapshots" / REVISION)


@contextmanager
def tiny_hub(folder, on_download):
    """Serve a folder as any model's files. `on_download` hears each file's name before it is sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            file = folder / self.path.rpartition("/")[2]
            content = file.read_bytes() if file.is_file() else b""
            if self.command == "GET":
                on_download(file.name)
            self.send_response(200 if content else 404)
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content if self.command == "GET" else b"")

        do_GET = do_HEAD  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
