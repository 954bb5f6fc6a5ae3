"""What we ask of a chat model's reply, and the checks on what came back."""

import json
import re
from collections.abc import Iterator
from typing import Any

from memkeeper.errors import ModelError
from memkeeper.models.text import well_formed

_HINT = "Try again, or choose a more capable chat model."
_TYPES = {"object": dict, "array": list, "string": str, "integer": int, "boolean": bool}
_OPENING = re.compile(r'<think(?:ing)?>|</think(?:ing)?>|\{\s*["}]|\[\s*\{')


def messages(instructions: str, prompt: str, schema: dict[str, Any]) -> list[dict[str, str]]:
    """The schema is spelt out too, since not every provider can enforce it."""
    shape = json.dumps(schema, ensure_ascii=False)
    system = f"{instructions}\n\nReply with one JSON object that fits this schema:\n{shape}"
    return [
        {"role": "system", "content": well_formed(system)},
        {"role": "user", "content": well_formed(prompt)},
    ]


def cut_off() -> ModelError:
    hint = "Give it a larger context window, or choose a model that does not run on."
    return ModelError("The chat model's reply was cut off.", hint)


def parse_reply(text: str, schema: dict[str, Any]) -> dict[str, Any]:
    """The JSON object in a reply, which may come with thoughts, a code fence or chatter."""
    values = _json_values(text)
    if not values:
        raise ModelError("The chat model's reply holds no JSON object.", _HINT)
    fitting = [value for value in values if not any(_faults(value, schema, "reply"))]
    if not fitting:
        fault = next(_faults(values[-1], schema, "reply"))
        raise ModelError(f"The chat model's reply has the wrong shape: {fault}.", _HINT)
    if any(value != fitting[0] for value in fitting):
        raise ModelError("The chat model gave several different replies.", _HINT)
    return dict(fitting[0])


def _json_values(text: str) -> list[Any]:
    """Outermost values outside thoughts. One scan, so a tag inside a JSON string stays text."""
    values: list[Any] = []
    position = 0
    while opening := _OPENING.search(text, position):
        position = opening.end()
        if opening[0].startswith("</"):  # The chat template opened this thought.
            values.clear()
        elif opening[0].startswith("<"):
            position = _end_of_thought(text, position) or len(text)
        else:
            try:
                value, position = json.JSONDecoder().raw_decode(text, opening.start())
                values.append(value)
            except (ValueError, RecursionError):
                # Unless it is a draft in a thought; never salvage the inside of a broken reply.
                if not (position := _end_of_thought(text, position)):
                    message = "The chat model's reply is broken or cut-off JSON."
                    raise ModelError(message, _HINT) from None
                values.clear()
    return values


def _end_of_thought(text: str, start: int) -> int:
    closing = re.compile(r"</think(?:ing)?>").search(text, start)
    return closing.end() if closing else 0


def _faults(value: Any, schema: dict[str, Any], where: str) -> Iterator[str]:
    if "type" in schema and type(value) is not _TYPES[schema["type"]]:
        yield f"{where} is not of type {schema['type']}"
    elif "enum" in schema and value not in schema["enum"]:
        yield f"{where} is not one of {json.dumps(schema['enum'], ensure_ascii=False)}"
    elif isinstance(value, str) and value != well_formed(value):
        yield f"{where} is not valid Unicode"
    elif isinstance(value, list):
        for number, item in enumerate(value):
            yield from _faults(item, schema.get("items", {}), f"{where}[{number}]")
    elif isinstance(value, dict):
        yield from (f"{where}.{k} is missing" for k in schema.get("required", ()) if k not in value)
        for key, part in schema.get("properties", {}).items():
            if key in value:
                yield from _faults(value[key], part, f"{where}.{key}")
