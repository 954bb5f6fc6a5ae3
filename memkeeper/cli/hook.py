"""`hook`."""

import sys

import click

from memkeeper import InputError, Memory
from memkeeper.cli.common import FREE_TEXT, examples, warn


# To Claude Code, click's status for wrong usage means "reject the user's prompt".
@click.command(
    context_settings=FREE_TEXT | {"allow_extra_args": True},
    epilog=examples("install claude-code", "hook < event.json"),
)
@click.pass_context
def hook(ctx: click.Context) -> None:
    """Answer a Claude Code hook event from stdin.

    It always exits 0. What goes wrong is kept for `memkeeper status` to show.
    """
    try:
        from memkeeper.hosts.hook import answer, reporting

        memory = Memory(**ctx.obj, on_notice=warn)
        with reporting(memory, "hook"):
            if ctx.args or sys.stdin.isatty():
                message = "`hook` takes no arguments, and reads an event from stdin."
                raise InputError(message, "`memkeeper install claude-code` sets it up.")
            click.echo(answer(memory, sys.stdin.buffer.read()), nl=False)
    except Exception as error:  # With no workspace to open, there is nowhere to keep it.
        warn(f"memkeeper: {error}")
