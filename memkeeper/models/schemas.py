"""JSON schemas for a chat model's reply, in the strict form that every provider accepts."""

from typing import Any

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}  # Never with maxLength, which crashes llama-cpp-python.
INTEGER: Schema = {"type": "integer"}


def object_of(**fields: Schema) -> Schema:
    return {
        "type": "object",
        "properties": fields,
        "required": [*fields],
        "additionalProperties": False,
    }


def list_of(items: Schema, most: int) -> Schema:
    """Without a bound, a small model repeats itself until it times out."""
    return {"type": "array", "items": items, "maxItems": most}
