"""Requests a second against a fake endpoint with 200 ms of latency, at concurrency 64, beside Inspect AI.

    python benchmarks/throughput.py [PYTHON_WITH_INSPECT_AI]

Counterplay runs as the installed command, with a price and a budget, so every request is booked and every
reply committed. Both rates are measured at the server, from the first request to the last answer.
Inspect AI is no dependency: install `inspect-ai` and `openai` in an environment of their own.
"""

import asyncio
import json
import os
import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

LATENCY_SECONDS, CONCURRENCY = 0.2, 64
TARGET_RATE, TARGET_RATIO = 240, 4
INSPECT_SAMPLES = 1000

ADVICE = json.dumps({"DebtRatio": {"Direction": "decrease", "Effort": 0.5}})
COMPLETION = {
    "id": "fake",
    "object": "chat.completion",
    "created": 0,
    "model": "fake",
    "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": ADVICE}}],
    "usage": {"prompt_tokens": 500, "completion_tokens": 50, "total_tokens": 550},
}
STUDY = """
agents = 4000
[settings.loan]
[advisors.fake]
model = "fake"
base_url = "{url}"
concurrency = {concurrency}
price = {{ input = 1, output = 8 }}
"""
INSPECT = """
import json, sys
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.solver import generate
samples = [Sample(input=messages) for messages in json.load(open("messages.json"))]
task = Task(samples, solver=generate())
eval(task, "openai-api/fake/fake", max_connections=int(sys.argv[1]), display="none")
"""


class FakeEndpoint:
    def __init__(self) -> None:
        self.bodies: list[bytes] = []
        self.first = self.last = 0.0

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        payload = json.dumps(COMPLETION).encode()
        head = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n" % len(
            payload
        )
        try:
            while length := re.search(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n")):
                self.first = self.first if self.bodies else time.monotonic()
                self.bodies.append(await reader.readexactly(int(length[1])))
                await asyncio.sleep(LATENCY_SECONDS)
                writer.write(head + payload)
                self.last = time.monotonic()
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def rate(self, *command: object, folder: Path, **variables: str) -> float:
        self.bodies = []
        process = await asyncio.create_subprocess_exec(
            *map(str, command), cwd=folder, env=os.environ | variables, stdout=asyncio.subprocess.DEVNULL
        )
        if await process.wait():
            sys.exit(f"{command[0]} failed.")
        return len(self.bodies) / (self.last - self.first)


async def main(folder: Path, inspect_python: Path | None) -> None:
    endpoint = FakeEndpoint()
    server = await asyncio.start_server(endpoint.serve, "127.0.0.1", 0)
    url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
    (folder / "counterplay.toml").write_text(STUDY.format(url=url, concurrency=CONCURRENCY))
    program = Path(sys.executable).with_name("counterplay")
    ours = await endpoint.rate(program, "run", "--offline", "--budget", 1000, folder=folder)
    ceiling = CONCURRENCY / LATENCY_SECONDS
    print(
        f"Counterplay  {ours:.0f} requests/s, {ours / ceiling:.2f} of the ceiling (target: {TARGET_RATE}/s)"
    )

    if inspect_python:
        messages = [json.loads(body)["messages"] for body in endpoint.bodies[:INSPECT_SAMPLES]]
        (folder / "messages.json").write_text(json.dumps(messages))
        command = inspect_python, "-c", INSPECT, CONCURRENCY
        theirs = await endpoint.rate(*command, folder=folder, FAKE_BASE_URL=url, FAKE_API_KEY="none")
        print(f"Inspect AI   {theirs:.0f} requests/s")
        print(f"ratio        {ours / theirs:.1f} (target: {TARGET_RATIO})")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary), Path(sys.argv[1]).absolute() if sys.argv[1:] else None))
