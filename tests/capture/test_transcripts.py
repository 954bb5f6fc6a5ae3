import json
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from memkeeper.capture.transcripts import Message, parse_transcript, read_transcript, to_messages
from memkeeper.errors import InputError

ASKED, ANSWERED = "以后配方都用克，不要用杯。", "Grams from now on."
TURNS = [("user", ASKED), ("assistant", ANSWERED)]
STAMP, TIME = "2026-03-04T09:30:00.000Z", datetime(2026, 3, 4, 9, 30, tzinfo=UTC)
TIMED = [Message(role, text, TIME, "s1") for role, text in TURNS]
CONTEXT = '<memkeeper-context date="2026-03-04">\nUser: likes tea\n</memkeeper-context>'


def said(messages):
    return [(message.role, message.text) for message in messages]


def jsonl(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def block(text, kind="text"):
    return {"type": kind, "text": text}


def event(kind, role, content, **more):
    return {"type": kind, "timestamp": STAMP, "message": {"role": role, "content": content}, **more}


def codex(stream, **payload):
    return {"timestamp": STAMP, "type": stream, "payload": payload}


OPENAI = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [block(ASKED), {"type": "image_url"}]},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
    {"role": "tool", "content": "42"},
    {"role": "assistant", "content": f"<think>hm</think>{ANSWERED}"},
]
ANTHROPIC = [
    {"role": "user", "content": f"{CONTEXT}\n{ASKED}"},
    {"role": "assistant", "content": [{"type": "thinking", "thinking": "hm"}]},
    {"role": "user", "content": [{"type": "tool_result", "content": [block("42")]}]},
    {"role": "assistant", "content": [block(ANSWERED)]},
]
PREAMBLE = 'Conversation info (untrusted metadata):\n```json\n{"sender": "Mo"}\n```\n\n'
OPENCLAW = [
    {"type": "session", "id": "s1"},
    event("message", "user", [block(f"{PREAMBLE}[Wed 2026-03-04 09:30 GMT+0] {ASKED}")]),
    event("message", "toolResult", [block("42")]),
    event(
        "message", "assistant", [{"type": "toolCall"}, block(f"[[reply_to_current]] {ANSWERED}")]
    ),
    event("message", "assistant", "NO_REPLY"),
]


@pytest.mark.parametrize("items", [OPENAI, ANTHROPIC])
def test_message_lists(items):
    assert said(to_messages(iter(items))) == TURNS
    assert said(parse_transcript(json.dumps(items, indent=2))) == TURNS
    assert said(parse_transcript(json.dumps({"system": "Be brief.", "messages": items}))) == TURNS


def test_claude_code():
    log = jsonl(
        {"type": "summary", "summary": "Recipes"},
        *(event("user", "user", "noise", **{flag: True}) for flag in ("isMeta", "isSidechain")),
        event("user", "user", "Earlier we spoke of cups", isCompactSummary=True),
        event("user", "user", "<command-name>/clear</command-name>"),
        event("user", "user", f"<system-reminder>x</system-reminder>{ASKED}", sessionId="s1"),
        event("assistant", "assistant", [block(ANSWERED)], sessionId="s1"),
    )
    assert parse_transcript(log) == TIMED


@pytest.mark.parametrize(
    "events",
    [
        [],
        [
            {"type": "user_message", "message": ASKED},
            {"type": "agent_message", "message": ANSWERED},
        ],
        [
            {"type": "item_completed", "item": {"type": kind, "content": [block(text, case)]}}
            for kind, text, case in [
                ("UserMessage", ASKED, "text"),
                ("Reasoning", "hm", "text"),
                ("AgentMessage", ANSWERED, "Text"),
            ]
        ],
    ],
)
def test_codex_turns_are_read_once(events):
    model_input = [
        ("developer", "Be brief."),
        ("user", "# AGENTS.md instructions for shop\n\nUse tabs."),
        ("user", "<environment_context>bash</environment_context>"),
        *TURNS,
    ]
    log = jsonl(
        codex("session_meta", id="s1"),
        *(codex("response_item", role=r, content=[block(t, "input_text")]) for r, t in model_input),
        *(codex("event_msg", **payload) for payload in events),
    )
    assert parse_transcript(log) == TIMED


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_openclaw_log(end):
    assert parse_transcript(jsonl(*OPENCLAW).replace("\n", end)) == TIMED


def test_a_role_and_a_block_may_be_in_any_letter_case():
    items = [{"role": role.title(), "content": [block(text, "TEXT")]} for role, text in TURNS]
    assert said(to_messages(items)) == TURNS


def test_openclaw_store_is_read_and_left_as_it_was(tmp_path):
    path = tmp_path / "odd #name?.sqlite"
    rows = [["s1", seq, json.dumps(record), None] for seq, record in enumerate(OPENCLAW)]
    rows[1][2:] = None, zstandard.compress(rows[1][2].encode())
    with closing(sqlite3.connect(path)) as store, store:
        store.execute("CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd)")
        store.executemany("INSERT INTO transcript_events VALUES (?, ?, ?, ?)", rows[::-1])
    before = path.read_bytes()
    assert read_transcript(path) == TIMED
    assert path.read_bytes() == before


def test_chatgpt_export_follows_the_branch_on_screen():
    def node(parent, role, text):
        message = {"author": {"role": role}, "content": {"parts": [{}, text]}, "recipient": "all"}
        return {"parent": parent, "message": {**message, "create_time": TIME.timestamp()}}

    mapping = {
        "root": {"parent": None, "message": None},
        "a": node("root", "user", ASKED),
        "b": node("a", "assistant", "Cups it is."),
        "c": node("a", "assistant", ANSWERED),
    }
    assert to_messages([{"id": "s1", "mapping": mapping, "current_node": "c"}]) == TIMED


@pytest.mark.parametrize(
    "text",
    [
        f"# Chat\nSystem: Be brief.\nUser: {ASKED}\n{CONTEXT}\nTool: 42\nAssistant: {ANSWERED}",
        f"用户：{ASKED}\r\n\r\n助手：{ANSWERED}\r\n",
        f"User: {ASKED}\rAssistant: {ANSWERED}\r",
        f"\x1b[1mUser:\x1b[0m {ASKED}\n\x1b[32mAssistant: {ANSWERED}\x1b[0m",
        f"[09:30] **User:** {ASKED}\n[09:31] **Assistant**: {ANSWERED}\nAssistant: <think>cut off",
    ],
)
def test_plain_text(text):
    assert said(parse_transcript(text)) == TURNS


def test_a_turn_keeps_its_code_and_the_tags_that_it_names():
    text = "Why the <think> tag?\nNote: see\n```yaml\nuser: root\n```"
    assert said(parse_transcript(f"User: {text}")) == [("user", text)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_encodings(tmp_path, encoding):
    path = tmp_path / "chat.txt"
    path.write_text(f"用户：{ASKED}\n助手：{ANSWERED}\n", encoding=encoding)
    assert said(read_transcript(path)) == TURNS


@pytest.mark.parametrize("pack", [bytes, zstandard.compress])
def test_a_last_line_torn_inside_a_character_is_tolerated(tmp_path, pack):
    path = tmp_path / "log"
    path.write_bytes(pack((jsonl(*OPENCLAW) + '{"message": "克').encode()[:-1]))
    assert read_transcript(path) == TIMED


@pytest.mark.parametrize("text", ["", " \n", "[]", '{"messages": []}'])
def test_an_empty_transcript_has_no_messages(text):
    assert parse_transcript(text) == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Just some prose.", "no line names a speaker"),
        (b'[{"role": "system", "content": "Be brief."}]', "system, tool or injected"),
        (b'[{"role": "user", ', "not valid JSON"),
        (b'{"a": 1}\n{"a\n{"a": 1}\n', "line 2 is damaged"),
        (b'{"a": 1}\n{"a": 1,}\n', "line 2 is damaged"),
        (b'{"a":' * 100_000, "nested too deeply"),
        (zstandard.compress(b"User: hello")[:-4], "damaged"),
        (b"SQLite format 3\0 and no more", "OpenClaw's transcript store"),
    ],
    ids=range(8),
)
def test_an_unusable_file_names_the_cause(tmp_path, data, cause):
    (tmp_path / "log").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_transcript(tmp_path / "log")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="absent"):
        read_transcript(tmp_path / "absent")


def test_size_is_limited_before_and_after_decompression(tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(257 * 2**20)
    (tmp_path / "packed").write_bytes(zstandard.compress(bytes(2**20)) * 257)
    for name in ("large", "packed"):
        with pytest.raises(InputError, match="256 MiB"):
            read_transcript(tmp_path / name)


WORDS = "type role content message messages payload item mapping current_node timestamp text"
VALUES = st.sampled_from(["user", "text", "event_msg", "response_item", "session", "\ud800"])
ANY_JSON = st.recursive(
    VALUES | st.none() | st.floats() | st.integers(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(WORDS.split()), inner),
    max_leaves=20,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(ANY_JSON)
def test_odd_json_gives_writable_messages_or_an_input_error(value):
    spoken = {"role": "user", "content": ["words", value], "timestamp": value}
    [message] = parse_transcript(json.dumps([spoken]))
    assert message.text.encode().startswith(b"words")
    with suppress(InputError):
        assert all(message.text.encode() for message in parse_transcript(json.dumps(value)))
