"""The faults of OpenAI-compatible servers, from scripted replies."""

from pathlib import Path

import pytest
from model_fixtures import free_port

from memkeeper.errors import ModelError
from memkeeper.models.chat import load_chat_model
from memkeeper.models.embedder import load_embedder
from memkeeper.workspace.settings import ChatSettings, EmbeddingSettings

SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
OK = '{"ok": true}'
AT_ONCE = {"retry-after-ms": "1", "Retry-After": "600"}


@pytest.fixture
def server(scripted_server):
    return scripted_server


def chat(endpoint, **more):
    return load_chat_model(ChatSettings("m", endpoint, **more), Path())


def ask(server, prompt="Well?", **more):
    return chat(server.endpoint, **more).ask("Answer.", prompt, SCHEMA)


def embed(server, texts):
    return load_embedder(EmbeddingSettings("m", server.endpoint), Path(), print).embed(texts)


def test_the_request_has_the_form_that_all_servers_share(server, monkeypatch):
    monkeypatch.setenv("TEST_KEY", "sesame")
    server.say(OK, reasoning_content='{"ok": false}')
    assert ask(server, api_key_env="TEST_KEY") == {"ok": True}
    (request,) = server.requests
    assert request["path"] == "/v1/chat/completions"
    assert request["headers"]["Authorization"] == "Bearer sesame"
    shape = {"name": "reply", "strict": True, "schema": SCHEMA | {"additionalProperties": False}}
    assert request["body"]["response_format"] == {"type": "json_schema", "json_schema": shape}
    assert (request["body"]["temperature"], request["body"]["max_tokens"]) == (0, 4096)


def test_an_optional_property_turns_strict_mode_off(server):
    server.say([{"type": "text", "text": "{}"}])
    assert chat(server.endpoint).ask("", "", SCHEMA | {"required": []}) == {}
    assert server.requests[0]["body"]["response_format"]["json_schema"]["strict"] is False


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"content": OK, "finish_reason": "length"}, "cut off"),
        ({"content": None, "refusal": "Not this."}, "refused: Not this"),
        ({"content": OK, "finish_reason": "content_filter"}, "refused"),
        ({"content": None}, "no JSON"),
        ({"content": '{"ok": "yes"}'}, "wrong shape"),
        ({"content": OK, "usage": {"prompt_tokens": 4096}}, "read only 4096"),
    ],
)
def test_an_unusable_reply_is_refused_and_not_retried(server, reply, message):
    server.say(**reply)
    with pytest.raises(ModelError, match=message):
        ask(server, "word " * 8000)
    assert len(server.requests) == 1


@pytest.mark.parametrize("body", [b"<html>", b"", [], {}, {"choices": []}, {"choices": [None]}])
def test_another_kind_of_server_is_named(server, body):
    server.reply(body)
    with pytest.raises(ModelError, match="OpenAI's format"):
        ask(server)


def test_a_passing_failure_is_retried(server):
    server.reply({}, 429, AT_ONCE)
    server.reply({}, 503, AT_ONCE)
    server.say(OK)
    assert ask(server) == {"ok": True}


@pytest.mark.parametrize(
    ("status", "body", "headers", "attempts"),
    [
        (500, "broken", AT_ONCE, 3),
        (429, "insufficient_quota", AT_ONCE, 1),
        (429, "slow down", {"Retry-After": "600"}, 1),
        (400, "too long", AT_ONCE, 1),
        (307, "moved", {"Location": "/elsewhere"}, 1),
        (302, "moved", {"Location": "/elsewhere"}, 1),
    ],
)
def test_retries_are_bounded_and_redirects_not_followed(server, status, body, headers, attempts):
    for _ in range(5):
        server.reply({"error": body}, status, headers)
    with pytest.raises(ModelError, match=f"{status}.*{body}"):
        ask(server)
    assert len(server.requests) == attempts


def test_an_option_that_the_server_refuses_is_dropped(server):
    server.reply({"error": {"param": "temperature"}}, 400)
    server.reply({"error": "Unsupported parameter: 'max_tokens'"}, 400)
    server.reply({"error": "response_format is unavailable"}, 400)
    server.say(f"```json\n{OK}\n```")
    assert ask(server) == {"ok": True}
    assert server.requests[-1]["body"].keys() == {"model", "messages"}


def test_a_silent_or_absent_server_is_named(server):
    with pytest.raises(ModelError, match="timed out"):
        ask(server, timeout=0.1)
    with pytest.raises(ModelError, match="server is running"):
        chat(f"http://127.0.0.1:{free_port()}/v1").ask("", "", SCHEMA)


def test_the_key_must_be_set_and_is_never_shown(server, monkeypatch):
    with pytest.raises(ModelError, match="no usable key"):
        ask(server, api_key_env="TEST_KEY")
    monkeypatch.setenv("TEST_KEY", "sesame")
    server.reply({"error": "sesame is wrong"}, 401)
    with pytest.raises(ModelError, match=r"\[key\] is wrong"):
        ask(server, api_key_env="TEST_KEY")


def test_loopback_traffic_avoids_the_proxy(server, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    server.say(OK)
    assert ask(server) == {"ok": True}


def test_only_loopback_is_local():
    # Loading contacts nothing.
    hosts = ["localhost:1", "127.0.0.2", "[::1]:1", "localhost.invalid", "127.0.0.1.invalid"]
    assert [chat(f"http://{host}/v1").remote for host in hosts] == [False] * 3 + [True] * 2


@pytest.mark.parametrize("url", ["localhost:1/v1", "http://", "http://[", "http://a:b@localhost"])
def test_a_bad_address_is_refused(url):
    with pytest.raises(ModelError, match="plain http"):
        chat(url)


def test_vectors_are_put_in_order_and_no_input_is_empty(server):
    server.reply({"data": [{"index": 1, "embedding": [0, 2]}, {"index": 0, "embedding": [3, 0]}]})
    assert embed(server, ["tea", ""]).tolist() == [[1, 0], [0, 1]]
    assert all(server.requests[0]["body"]["input"])


def test_long_text_is_sent_whole_in_windows(server):
    text = "tea " * 100 + "茶" * 200
    server.reply({"data": [{"embedding": [1, 0]}] * 3})
    assert embed(server, [text]).tolist() == [[1, 0]]
    windows = server.requests[0]["body"]["input"]
    assert "".join(windows) == text
    assert max(len(window.encode()) for window in windows) <= 500


@pytest.mark.parametrize(
    "vectors",
    [[[1, 0]], [[1, 0], [1]], [[1, 0], [0, 0]], [[1, 0], [None, 1]], ["a", "b"], [[], []]],
)
def test_bad_vectors_are_refused(server, vectors):
    server.reply({"data": [{"index": n, "embedding": row} for n, row in enumerate(vectors)]})
    with pytest.raises(ModelError):
        embed(server, ["tea", "coffee"])
