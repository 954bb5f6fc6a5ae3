"""Where agents list their MCP servers, which `install` adds to and `doctor` checks."""

import contextlib
import json
import os
import shutil
import sys
import sysconfig
import tomllib
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from memkeeper.audit.findings import Finding
from memkeeper.errors import install_hint

SERVER = "memkeeper"


class ServerList(NamedTuple):
    path: Path
    keys: tuple[str, ...]  # Of the table of servers in that file.


def server_lists() -> dict[str, ServerList]:
    claude, codex = path_from("CLAUDE_CONFIG_DIR", ""), path_from("CODEX_HOME", ".codex")
    openclaw = path_from("OPENCLAW_STATE_DIR", ".openclaw") / "openclaw.json"
    return {
        "claude-code": ServerList(claude / ".claude.json", ("mcpServers",)),
        "codex": ServerList(codex / "config.toml", ("mcp_servers",)),
        "cursor": ServerList(Path.home() / ".cursor" / "mcp.json", ("mcpServers",)),
        "openclaw": ServerList(path_from("OPENCLAW_CONFIG_PATH", openclaw), ("mcp", "servers")),
    }


def path_from(variable: str, default: str | Path) -> Path:
    """A relative default is in the home folder."""
    return Path(os.environ.get(variable) or Path.home() / default).expanduser().absolute()


def load_json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        import json5  # Far slower, so only when it is needed.

        return json5.loads(text)


def check_agents() -> Iterator[Finding]:
    if find_spec("mcp"):
        return
    for agent, servers in server_lists().items():
        if _starts_this_installation(servers):
            message = f"{agent} is set up for memkeeper's MCP server, which needs the mcp extra."
            yield Finding("host", message, install_hint("mcp"))


def _starts_this_installation(servers: ServerList) -> bool:
    """Another one may well have the extra. Settings that cannot be read are the agent's affair."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        load = tomllib.loads if servers.path.suffix == ".toml" else load_json
        found: Any = load(servers.path.read_text("utf-8-sig"))
        for key in (*servers.keys, SERVER, "command"):
            found = found[key]
        if program := shutil.which(found):
            scripts = Path(sysconfig.get_path("scripts")).resolve()
            return bool(found == sys.executable or Path(program).resolve().parent == scripts)
    return False
