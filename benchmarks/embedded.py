"""Answers a second of the embedded model, beside the mistralrs wheel with the same model and prompts.

    python benchmarks/embedded.py PYTHON_WITH_MISTRALRS

Both answer law_school's agents, and neither's loading is timed. mistralrs runs at Q8 with its prefix cache,
and is held to the same reply by a regular expression. It is no dependency: give it an environment of its own.
"""

import json
import re
import subprocess
import sys
import time

from measuring import show

from ingestion.loading import load_dataset
from ingestion.sources import Source
from ingestion.stand_in import statistics_file
from models.advisors.consultation import plan
from models.advisors.embedded.hub import fetch
from models.advisors.embedded.model import EmbeddedModel
from models.agents import choose_agents
from models.progress import Progress
from models.study.loading import load_study
from models.training import fit_policies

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
    study = load_study()
    setting, advisor = study.settings["law_school"], study.advisors["local"]
    tables = dict(load_dataset(Source("synthetic", (statistics_file("law_school"),)), setting).tables or {})
    tables["settings"] = tables["settings"].with_columns(setting="paper_setting")
    tables |= fit_policies(tables, None, 0)
    tables |= choose_agents(tables, None, 20)
    requests = [call.request for call in plan("local", advisor, setting, tables).calls]

    model = EmbeddedModel(folder := fetch(advisor.model, False, Progress()))
    started = time.monotonic()
    model.answer(model.read_system_prompt(requests[0].system), requests)
    ours = time.monotonic() - started
    del model

    pattern = r"\{" + ", ".join(f'"{re.escape(name)}": {ENTRY}' for name in requests[0].features) + r"\}"
    given = json.dumps([str(folder), pattern, [request.messages for request in requests]])
    theirs = float(subprocess.check_output([python, "-c", MISTRALRS], input=given, text=True).split()[-1])
    note = f"{len(requests) / ours:.2f} against {len(requests) / theirs:.2f} answers a second"
    show("embedded model, speed to mistralrs", theirs / ours, 4, "×", note, at_least=True)


if __name__ == "__main__":
    main(sys.argv[1])
