"""A fake Batch API. A batch stays in progress until a test ends it."""

import json
import re

from tests.support.servers import Answer


class FakeBatchApi:
    def __init__(self):
        self.files, self.batches = {}, {}
        self.file_statuses = ["processed"]
        """What an uploaded file is at each look. The last one lasts."""

        self.on_create = lambda answer: answer
        self.most_enqueued = 50_000
        """In requests, over all batches in progress. Each is said to be 100 tokens."""

    def answer(self, method, path, body):
        match method, path.split("?")[0].split("/")[2:]:
            case "POST", ["files"]:
                name = self._store(b"\n".join(re.findall(rb'(?m)^\{"custom_id".*\}$', body)))
                return Answer({"id": name, "status": self.file_statuses[0]})
            case "GET", ["files", name]:
                self.file_statuses = self.file_statuses[1:] or self.file_statuses
                return Answer({"id": name, "status": self.file_statuses[0]})
            case "POST", ["batches"] if self.file_statuses[0] != "processed":
                return Answer({"error": {"message": "the file is not ready"}}, 400)
            case "GET", ["files", name, "content"] if name in self.files:
                return Answer(self.files[name])
            case "POST", ["batches"]:
                name = f"batch_{len(self.batches)}"
                self.batches[name] = json.loads(body) | {"id": name, "status": "in_progress"}
                self._refuse_if_too_many(self.batches[name])
                return self.on_create(Answer(self.batches[name]))
            case "GET", ["batches"]:
                return Answer({"data": list(reversed(self.batches.values())), "has_more": False})
            case "GET", ["batches", name] if name in self.batches:
                return Answer(self.batches[name])
        return Answer({"error": {"message": "not found"}}, 404)

    def _refuse_if_too_many(self, batch):
        enqueued = [each for each in self.batches.values() if each["status"] == "in_progress"]
        if sum(len(self.lines(each)) for each in enqueued) > self.most_enqueued:
            message = f"Enqueued token limit reached. Limit: {100 * self.most_enqueued:,} enqueued tokens."
            batch |= {
                "status": "failed",
                "errors": {"data": [{"code": "token_limit_exceeded", "message": message}]},
            }

    def lines(self, batch):
        return [json.loads(line) for line in self.files[batch["input_file_id"]].splitlines()]

    @property
    def submitted(self):
        """Every request body, over all batches."""
        return [line["body"] for batch in self.batches.values() for line in self.lines(batch)]

    def end(self, behave, status="completed", finished=None, **details):
        """Answer the first `finished` requests of each open batch, or all, in reverse order."""
        for batch in [batch for batch in self.batches.values() if batch["status"] == "in_progress"]:
            results = {"output_file_id": [], "error_file_id": []}
            for line in reversed(self.lines(batch)[:finished]):
                answer = behave(line["body"])
                response = {"status_code": answer.status, "body": answer.body}
                result = json.dumps({"custom_id": line["custom_id"], "response": response, "error": None})
                results["output_file_id" if answer.status == 200 else "error_file_id"].append(result)
            batch |= {file: self._store("\n".join(rows).encode()) for file, rows in results.items() if rows}
            counts = {"completed": len(results["output_file_id"]), "failed": len(results["error_file_id"])}
            batch |= {"status": status, "request_counts": counts, **details}

    def _store(self, content):
        name = f"file_{len(self.files)}"
        self.files[name] = content
        return name
