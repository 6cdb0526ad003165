"""The model's client and its limits."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from fake_model import KEY, TOKENS_A_CALL, completion
from fake_sources import HANG, Answer
from xuanpin.infra.settings import load_settings
from xuanpin.locales.words import Words
from xuanpin.ops.sources import source_states
from xuanpin_contracts.crisis import Usage
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.errors import BadInput, OutOfTime
from xuanpin_contracts.model import ModelFailed
from xuanpin_pipelines.connectors.wire import Wire


def ask(allowance, seconds=60):
    return allowance.ask("hello", "{}", Deadline(seconds))


def test_a_reply_comes_without_its_reasoning_and_is_counted(model, open_shop):
    model.script("hello", "<think>{maybe}</think>\nyes")
    shop = open_shop(**model.settings())
    allowance = shop.model()
    assert (ask(allowance), allowance.usage) == ("yes", Usage(model_calls=1, tokens=TOKENS_A_CALL))
    state = source_states(shop)[-1]
    assert (state.calls_today, state.tokens_today, model.calls[0].authorization) == (1, TOKENS_A_CALL, f"Bearer {KEY}")


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([Answer(401, {"error": {"message": f"Incorrect key {KEY}"}})], r"Incorrect key \*\*\*.*MODEL_API_KEY"),
        ([Answer(400, {"error": {"message": "Content Exists Risk"}})], "Content Exists Risk"),
        ([Answer(200, {"error": {"message": "overloaded"}})], "overloaded"),
        ([Answer(200, "<html>")], "not in the documented form"),
        ([Answer(429, headers={"Retry-After": 3600})], "HTTP 429"),
        ([Answer(500), Answer(503)], "HTTP 503"),
        ([completion(None, refusal="I cannot")], "declined"),
        ([completion("", "content_filter")], "declined"),
        ([completion("<think>well", "length")], "MODEL_REPLY_TOKENS"),
    ],
)
def test_a_failure_names_its_cause_and_only_a_passing_one_is_retried(model, open_shop, steps, cause):
    model.script("hello", *steps)
    with pytest.raises(ModelFailed, match=cause):
        ask(open_shop(**model.settings()).model())


def test_a_real_key_is_hidden_in_a_reply_and_a_placeholder_garbles_nothing(model, open_shop):
    model.script("hello", f"it is {KEY}", '{"texts": []}')
    assert ask(open_shop(**model.settings()).model()) == "it is ***"
    assert ask(open_shop(**model.settings(model_api_key="x")).model()) == '{"texts": []}'


def test_a_model_on_this_machine_is_not_reached_through_the_system_proxy(model, sources, open_shop, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", sources.address)
    model.script("hello", "yes")
    assert ask(open_shop(**model.settings()).model()) == "yes"


@pytest.mark.slow
def test_a_retry_counts_as_a_call_but_the_error_costs_no_tokens(model, open_shop):
    model.script("hello", Answer(429, headers={"Retry-After": 0}), "yes")
    allowance = open_shop(**model.settings()).model()
    assert (ask(allowance), allowance.usage) == ("yes", Usage(model_calls=2, tokens=TOKENS_A_CALL))


@pytest.mark.slow
def test_a_hang_is_waited_for_once_and_never_past_the_deadline(model, open_shop):
    model.script("hello", HANG, HANG)
    allowance = open_shop(**model.settings(model_timeout_seconds=2)).model()
    for _ in range(2):
        with pytest.raises(ModelFailed, match="within 2 s"):
            ask(allowance)
    with pytest.raises(OutOfTime):
        ask(open_shop(**model.settings()).model(), seconds=2)


@pytest.mark.parametrize(
    "limit",
    [
        {"model_calls_per_negotiation": 2},
        {"negotiation_tokens": 1200},
        {"model_calls_per_day": 2},
        {"model_tokens_per_day": 1200},
    ],
)
def test_each_limit_is_checked_before_the_call(model, open_shop, limit):
    model.script("hello", "one", "two")
    allowance = open_shop(**model.settings(**limit)).model()
    assert [ask(allowance), ask(allowance)] == ["one", "two"]
    with pytest.raises(ModelFailed, match=r"limit|spent"):
        ask(allowance)


def test_the_days_limit_holds_across_workers(each_database, model, open_shop):
    def try_once(shop):
        with suppress(ModelFailed):
            return ask(shop.model())

    model.script("hello", *["yes"] * 3)
    workers = [open_shop(**model.settings(model_calls_per_day=3)) for _ in range(4)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(try_once, workers * 2)).count("yes") == 3


OFF, QWEN = {"thinking": {"type": "disabled"}}, {"temperature": 0, "enable_thinking": False}


@pytest.mark.parametrize(
    ("address", "name", "fields"),
    [
        ("http://api.openai.com/v1", "gpt-5", {}),
        ("http://api.deepseek.com/v1/", "deepseek-flash", {"temperature": 0, **OFF}),
        ("http://dashscope-intl.aliyuncs.com/v1", "qwen-plus", QWEN),
        ("http://cn-hongkong.dashscope.aliyuncs.com/v1", "qwen-plus", QWEN),
        ("http://llm-abc123.cn-beijing.maas.aliyuncs.com/v1", "qwen3.5-plus", QWEN),
        ("http://trial.ap-southeast-1.maas.aliyuncs.com/v1", "qwen3.5-plus", QWEN),
        ("http://api.moonshot.cn/v1", "kimi-k2.5", OFF),
        ("http://api.moonshot.ai/v1", "kimi-k2.6", OFF),
        ("http://api.moonshot.ai/v1", "kimi-k2.7-code", {}),
        ("http://api.moonshot.cn/v1", "kimi-k3", {"reasoning_effort": "low"}),
        ("http://localhost:11434/v1", "qwen3", {"temperature": 0, "reasoning_effort": "none"}),
        ("http://localhost:8080/v1", "any", {"temperature": 0}),
    ],
)
def test_a_vendor_is_sent_only_what_it_takes(model, open_shop, monkeypatch, address, name, fields):
    """The request is turned to the stand-in on loopback just before it is sent."""
    send, stand_in = Wire.send, httpx.URL(model.settings()["model_base_url"])

    def turned(wire, request, *rest):
        request.url = request.url.copy_with(host=stand_in.host, port=stand_in.port)
        return send(wire, request, *rest)

    monkeypatch.setattr(Wire, "send", turned)
    model.script("hello", "yes")
    assert ask(open_shop(model=name, model_base_url=address, offline=False).model()) == "yes"
    length = "max_completion_tokens" if "openai" in address else "max_tokens"
    assert model.calls[0].options == {"model": name, length: 1000, **fields}


def test_an_address_may_end_in_the_route_and_a_local_model_needs_no_key(model, open_shop):
    model.script("hello", "yes")
    whole = model.settings()["model_base_url"] + "/chat/completions/"
    assert ask(open_shop(**model.settings(model_base_url=whole, model_api_key=None)).model()) == "yes"
    assert model.calls[0].authorization is None


def test_a_model_that_keeps_failing_is_left_alone_like_a_source(model, open_shop):
    model.script("hello", *[Answer(400)] * 3)
    shop = open_shop(**model.settings())
    for _ in range(5):
        with pytest.raises(ModelFailed, match="HTTP 400"):
            ask(shop.model())


def test_a_failed_call_is_logged_without_the_key(model, open_shop, caplog):
    model.script("hello", Answer(401, {"error": {"message": f"Incorrect key {KEY}"}}))
    with pytest.raises(ModelFailed):
        ask(open_shop(**model.settings()).model())
    (logged,) = [record for record in caplog.records if record.msg == "call failed"]
    assert logged.source == "model" and "Incorrect key ***" in Words("en")(logged.cause)


def test_a_model_without_an_address_is_refused():
    with pytest.raises(BadInput, match="needs model_base_url"):
        load_settings(model="deepseek-flash")
