"""A scripted OpenAI-compatible model on loopback. On leaving, it objects to a call with no step, and to a step unused.

with FakeModel() as model:
    model.script("words", {"zh": "挂脖风扇"})          # a reply: JSON, text, or a function of the quoted data
    model.script("summary", Answer(500), HANG)        # or a fault
    Shop.open(**model.settings())
"""

import json
import threading
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from fake_sources import HANG, Answer

KEY = "sk-model-s3cret"
TOKENS_A_CALL = 120
SEATS = {
    "You choose search words": "words",
    "You read Xiaohongshu": "labels",
    "You write for a seller": "summary",
    "You advise a seller": "actions",
    "You audit": "challenge",
}
FAN_WORDS = {"zh": "挂脖风扇", "th": "พัดลมคล้องคอ", "vi": "quạt đeo cổ", "ms": "kipas leher", "en": "neck fan"}


def faithful(data):
    """A summary that repeats the first facts, figures and all."""
    return {"summary": f"{data['verdict']}。{'。'.join(data['facts'][:3])}", "questions": ["能否寄样？"]}


def an_open_course(data):
    return {"course": next(course["number"] for course in data["courses"] if course["open"])}


def all_labelled(label, about=True):
    return lambda data: {"texts": [{"id": text["id"], "label": label, "about": about} for text in data["texts"]]}


def completion(content, finish_reason="stop", **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"content": content, **message}}
    return Answer(body={"choices": [choice], "usage": {"total_tokens": TOKENS_A_CALL}})


@dataclass
class Call:
    seat: str
    instructions: str
    data: object
    authorization: str | None
    options: dict


class FakeModel:
    def __init__(self):
        self.calls = []
        self.closing = threading.Event()
        self._steps = defaultdict(deque)
        self._unscripted = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, failure, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        if not failure:
            assert not self._unscripted, f"calls with no step: {self._unscripted}"
            unused = {seat: len(steps) for seat, steps in self._steps.items() if steps}
            assert not unused, f"steps never used: {unused}"

    def settings(self, **changes):
        address = f"http://127.0.0.1:{self._server.server_port}/v1"
        return {"model": "scripted", "model_base_url": address, "model_api_key": KEY} | changes

    def environment(self, **changes):
        return {f"XUANPIN_{name.upper()}": str(value) for name, value in self.settings(**changes).items()}

    def script(self, seat, *steps):
        self._steps[seat].extend(steps)

    def asked(self, seat):
        return [call.data for call in self.calls if call.seat == seat]

    def answer(self, path, body, authorization):
        instructions, data = (message["content"] for message in body.pop("messages"))
        seat = next((seat for opening, seat in SEATS.items() if instructions.startswith(opening)), instructions)
        self.calls.append(Call(seat, instructions, json.loads(data), authorization, body))
        if path != "/v1/chat/completions" or not self._steps[seat]:
            self._unscripted.append((path, seat))
            return Answer(400)
        step = self._steps[seat].popleft()
        reply = step(json.loads(data)) if callable(step) else step
        if isinstance(reply, Answer) or reply == HANG:
            return reply
        return completion(reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model, body = self.server.model, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = model.answer(self.path, body, self.headers["Authorization"])
        if answer == HANG:
            model.closing.wait()
            return
        content = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in {"Content-Length": len(content), **answer.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
