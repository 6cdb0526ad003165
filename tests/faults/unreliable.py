"""Loopback sources and a loopback model that, by a seeded draw, hang, fail or talk nonsense."""

import json
import random
from collections import Counter
from itertools import cycle

from fake_model import FAN_WORDS, SEATS, FakeModel, all_labelled, an_open_course, completion, faithful
from fake_sources import DRIP, HANG_UP, ROBOT_CHECK, Answer, FakeSources, tikhub_answer

TIMEOUT_SECONDS = 0.75
KINDS = ("hang", "fail", "nonsense")
_GARBLE = (
    Answer(body=b"\xff\xfe\x00\x81" * 40),
    Answer(body='{"products": [{"asin": '),
    Answer(body=ROBOT_CHECK),
    Answer(body="not gzip", headers={"Content-Encoding": "gzip"}),
    Answer(body=[]),
)
_SOURCE_NONSENSE = (
    Answer(body={"products": [{"asin": 7, "csv": "none", "packageWeight": -1e308}], "tokensLeft": "many"}),
    Answer(body={"interest_over_time": {"timeline_data": [{"timestamp": "-1e30", "values": [None]}]}}),
    Answer(body={"result": "success", "base_code": "CNY", "rates": {"THB": 0, "USD": "?"}}),
    tikhub_answer({"items": [None, {"note": {"id": [], "timestamp": 10**30}}], "comments": 3}),
)
_MODEL_NONSENSE = (
    completion("好的！很高兴为您服务。"),
    completion("", "length"),
    completion(None, refusal="No."),
    completion('{"summary": "净利率高达 97.3%，马上进货 5000 件", "questions": []}'),
    completion('{"actions": ["raise_price"], "challenges": [{"id": "none", "reason": "advert"}]}'),
    completion('{"texts": [{"id": 999, "label": "glorious"}], "zh": "<script>", "th": 5}'),
    completion('{"a":' * 2000),
)
_SENSE = {
    "words": lambda _: FAN_WORDS,
    "labels": all_labelled("neutral"),
    "summary": faithful,
    "actions": an_open_course,
    "challenge": lambda _: {"challenges": []},
}


class Luck:
    """Spoils about `share` of the calls, and counts them all."""

    def __init__(self, seed, share):
        self._random, self._share = random.Random(seed), share
        self._kinds = cycle(KINDS)  # In turn, so that a short soak meets them all.
        self.calls = Counter()

    def draw(self):
        kind = next(self._kinds) if self._random.random() < self._share else "sound"
        self.calls[kind] += 1
        return kind

    def one_of(self, *choices):
        return self._random.choice(choices)


class UnreliableSources(FakeSources):
    def __init__(self, luck):
        super().__init__()
        self.luck = luck

    def answer(self, call):
        kind = self.luck.draw()
        if kind == "hang":
            if self.luck.one_of("drip", "silence") == "drip":
                return DRIP
            self.closing.wait(4 * TIMEOUT_SECONDS)
            return HANG_UP
        if kind == "fail":
            return self.luck.one_of(Answer(500), Answer(429, headers={"Retry-After": 0}), Answer(400), HANG_UP)
        if kind == "nonsense":
            return self.luck.one_of(*_GARBLE, *_SOURCE_NONSENSE)
        return super().answer(call)


class UnreliableModel(FakeModel):
    def __init__(self, luck):
        super().__init__()
        self.luck = luck

    def answer(self, path, body, authorization):
        kind = self.luck.draw()
        if kind == "hang":
            self.closing.wait(4 * TIMEOUT_SECONDS)
            return Answer(504)
        if kind == "fail":
            return self.luck.one_of(Answer(500), Answer(429, headers={"Retry-After": 0}), Answer(401))
        if kind == "nonsense":
            return self.luck.one_of(*_MODEL_NONSENSE, *_GARBLE[1:])
        instructions, data = (message["content"] for message in body["messages"])
        seat = next(seat for opening, seat in SEATS.items() if instructions.startswith(opening))
        return completion(json.dumps(_SENSE[seat](json.loads(data)), ensure_ascii=False))
