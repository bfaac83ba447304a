"""Answers a second of SmolLM2-360M embedded, beside the mistralrs wheel with the same model and prompts.

    python benchmarks/embedded.py PYTHON_WITH_MISTRALRS

Both answer law_school's agents, and neither's loading is timed. mistralrs runs at Q8 with its prefix cache,
and is held to the same reply by a regular expression. It is no dependency: give it an environment of its own.
"""

import json
import re
import subprocess
import sys
import time

from huggingface_hub import hf_hub_download
from measuring import show
from planned_requests import planned_requests

from models.advisors.embedded.hub import fetch
from models.advisors.embedded.model import load_model
from models.advisors.embedded.model_cache import ModelCache
from models.progress import Progress
from warehouse.home import cache_folder

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
ENTRY = r'\{"Direction": "(increase|decrease|N/A)", "Effort": [0-9]\.[0-9]\}'
MISTRALRS = """
import json, sys, time
from mistralrs import ChatCompletionRequest, Runner, Which

folder, pattern, conversations = json.load(sys.stdin)
runner = Runner(Which.Plain(folder), in_situ_quant="Q8_0", token_source="none")

def answer(messages):
    form = {"grammar": pattern, "grammar_type": "regex", "max_tokens": 200, "temperature": 0}
    request = ChatCompletionRequest(messages, "default", **form)
    return json.loads(runner.send_chat_completion_request(request).choices[0].message.content)

started = time.monotonic()
answers = list(map(answer, conversations))  # a Runner takes one request at a time
print(time.monotonic() - started)
"""


def main(python: str) -> None:
    requests = planned_requests(f'advisors.local.model = "{MODEL}"\n[settings.law_school]')
    folder, model = (
        fetch(MODEL, Progress()),
        load_model(MODEL, ModelCache(cache_folder() / "models"), Progress()),
    )
    started = time.monotonic()
    list(model.answer(requests))
    ours = time.monotonic() - started
    del model

    hf_hub_download(MODEL, "tokenizer_config.json", revision=folder.name)  # mistralrs reads its chat template
    pattern = r"\{" + ", ".join(f'"{re.escape(name)}": {ENTRY}' for name in requests[0].features) + r"\}"
    given = json.dumps([str(folder), pattern, [request.messages for request in requests]])
    theirs = float(subprocess.check_output([python, "-c", MISTRALRS], input=given, text=True).split()[-1])
    note = f"{len(requests) / ours:.2f} against {len(requests) / theirs:.2f} answers a second"
    show("embedded model, speed to mistralrs", theirs / ours, 4, "×", note, at_least=True)


if __name__ == "__main__":
    main(sys.argv[1])
