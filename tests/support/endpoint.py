"""A fake OpenAI-compatible endpoint. A test sets `behave`, a function from a request's body to an answer."""

import json
import re
import threading
import zlib

from tests.support.batch_api import FakeBatchApi
from tests.support.servers import Answer, LoopbackServer


def completion(content, finish_reason="stop", refusal=None, model="served-1", tokens=(100, 20)):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
    return Answer(
        {"model": model, "choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}
    )


def error(status, message, headers=None, **details):
    return Answer({"error": {"message": message, **details}}, status, headers or {})


def advice(body, effort=0.5):
    features = re.findall(r'("[^"]+"): \{"Direction"', body["messages"][0]["content"])
    return json.dumps({json.loads(name): {"Direction": "increase", "Effort": effort} for name in features})


class FakeEndpoint(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.url = f"{self.address}/v1"
        self.behave = self.helpful
        self.batch_api = FakeBatchApi()
        self.bodies, self.headers = [], []
        self.in_flight = self.most_in_flight = 0
        self._lock = threading.Lock()

    def answer(self, method, path, headers, body):
        if path != "/v1/chat/completions":
            return self.batch_api.answer(method, path, body)
        request = json.loads(body)
        with self._lock:
            self.bodies.append(request)
            self.headers.append(headers)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            return self.behave(request)
        finally:
            with self._lock:
                self.in_flight -= 1

    def helpful(self, body):
        return completion(advice(body))

    def moody(self, body):
        """Advice that depends on the profile, and for some profiles none."""
        mood = zlib.crc32(body["messages"][1]["content"].encode()) % 15
        unhelpful = [completion("Work hard."), completion(None, refusal="No."), completion('{"a', "length")]
        return unhelpful[mood] if mood < 3 else completion(advice(body, mood / 10))
