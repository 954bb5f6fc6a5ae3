"""`install`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from memkeeper.cli.common import (
    SIGN_COLOURS,
    confirm,
    dry_run_option,
    examples,
    json_option,
    show,
    yes_option,
)
from memkeeper.workspace.text import printable

if TYPE_CHECKING:
    from memkeeper.hosts.install.plan import Installed

HOSTS = ("claude-code", "codex", "cursor", "openclaw", "systemd", "launchd", "cron")


@click.command(
    epilog=examples(
        "install claude-code", "--agent codex install codex --yes", "install systemd --remove"
    )
)
@click.argument("host", type=click.Choice(HOSTS), metavar="HOST")
@click.option("--remove", is_flag=True, help="Take out what was added.")
@dry_run_option
@yes_option
@json_option
@click.pass_obj
def install(
    where: dict[str, str | None], host: str, remove: bool, dry_run: bool, yes: bool, as_json: bool
) -> None:
    """Connect an agent, or keep `watch` running.

    HOST is an agent (claude-code, codex, cursor, openclaw) or a way to run the watcher (systemd,
    launchd, cron). Its other settings stay as they are.
    """
    from memkeeper.hosts.install.plan import Plan

    plan = Plan(host, remove, **where)
    preview = plan.result(dry_run=True)
    if dry_run:
        show(preview, as_json, _describe)
    elif yes or not preview.changes:
        show(plan.apply(), as_json, _describe)
    else:
        confirm(preview, as_json, _describe, "Make this change?")
        show(plan.apply(), as_json, _outcome)


def _describe(result: "Installed") -> Iterator[str]:
    for change in result.changes:
        yield click.style(printable(change.path), bold=True)
        for line in printable(change.diff).split("\n"):
            yield click.style(line, fg=SIGN_COLOURS.get(line[:1]))
    yield from _outcome(result)


def _outcome(result: "Installed") -> Iterator[str]:
    if not result.changes:
        yield f"Nothing to change: {result.host} is {'not' if result.remove else 'already'} set up."
    elif not result.dry_run:
        yield f"Removed from {result.host}." if result.remove else f"Set up for {result.host}."
        yield from result.next_steps
