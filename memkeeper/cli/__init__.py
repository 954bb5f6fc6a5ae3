"""The command line: a thin layer over `Memory`. A command's module loads only when it runs."""

import sys
from importlib import import_module
from typing import Any

import click

from memkeeper import MemkeeperError, __version__
from memkeeper.cli.common import flags_of, name_option
from memkeeper.workspace.text import printable

# Section of the help, then each command's name and the module that defines it.
COMMANDS = {
    "Every day": {
        "remember": "notes",
        "search": "search",
        "get": "notes",
        "list": "notes",
        "edit": "notes",
        "forget": "forget",
    },
    "Dreams": {
        "dream": "dream",
        "review": "dream",
        "why": "dream",
        "history": "dream",
        "undo": "dream",
    },
    "People and time": {
        "about": "graph",
        "timeline": "graph",
        "graph": "graph",
        "report": "report",
    },
    "Agents": {
        "context": "context",
        "flush": "flush",
        "install": "install",
        "mcp": "mcp",
        "hook": "hook",
    },
    "Setting up and upkeep": {
        "init": "setup",
        "import": "flush",
        "status": "audit",
        "doctor": "audit",
        "watch": "watch",
        "index": "search",
        "eval": "search",
        "allow": "setup",
    },
}
_MODULES = {name: module for section in COMMANDS.values() for name, module in section.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        members = vars(import_module(f"{__name__}.{_MODULES[cmd_name]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in COMMANDS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(title):
                formatter.write_dl([(str(c.name), c.get_short_help_str(70)) for c in commands])

    def main(self, args: Any = None, *rest: Any, **options: Any) -> Any:
        words = sys.argv[1:] if args is None else args
        try:
            return super().main(args, *rest, **options)
        except SystemExit:
            # To Claude Code, the exit code of a usage error means "block the user's prompt".
            if [word for word in words if word in _MODULES] != ["hook"]:
                raise

    def invoke(self, ctx: click.Context) -> Any:
        given = [word.partition("=")[0] for word in ctx.args]
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            own = flags_of(error.ctx.command if error.ctx else self)
            for flag in given:
                if flag in flags_of(self) and flag not in own:
                    example = f"memkeeper {flag} ... {ctx.invoked_subcommand}"
                    message = f"{flag} goes before the command: `{example}`."
                    raise click.UsageError(message, error.ctx) from None
            raise
        except MemkeeperError as error:
            raise click.ClickException(
                printable(f"{error.message}\n{error.hint}".strip())
            ) from None


@click.group(
    cls=_Commands, epilog="`memkeeper COMMAND --help` shows a command's options and examples."
)
@click.option(
    "-w",
    "--workspace",
    "path",
    metavar="DIR",
    help="The workspace. Default: $MEMKEEPER_WORKSPACE, else the nearest one upwards.",
)
@name_option("--user", "Use this user's own workspace under it.")
@name_option("--agent", "Write as this agent; read its lines and common ones.")
@name_option("--project", "The same, for a project.")
@name_option("--session", "The same, for a session.")
@click.version_option(__version__, prog_name="memkeeper")
@click.pass_context
def main(ctx: click.Context, /, **where: str | None) -> None:
    """Memory for AI agents, kept as Markdown that you can read, edit and diff."""
    ctx.obj = where
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # Whatever the locale, notes may be in any script.
            stream.reconfigure(encoding="utf-8", errors="replace")
