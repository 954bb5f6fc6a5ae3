"""`dream`, `review`, `why`, `history` and `undo`."""

from collections.abc import Iterable, Iterator
from typing import IO, TYPE_CHECKING

import click

from memkeeper.cli.common import (
    FREE_TEXT,
    SIGN_COLOURS,
    audience_option,
    dim,
    dry_run_option,
    examples,
    json_option,
    open_memory,
    show,
    warn,
)
from memkeeper.workspace.encoding import decode
from memkeeper.workspace.scope import Audience

if TYPE_CHECKING:
    from memkeeper.dream.explain import Explanation, History
    from memkeeper.dream.results import Dream, EntryChange, Proposal, Proposals
    from memkeeper.recall.reading import Entries

_SIGNS = {"add": "+", "merge": "="}


@click.command(epilog=examples("dream --dry-run", "dream --backfill", "dream --tidy"))
@dry_run_option
@click.option("--backfill", is_flag=True, help="Read all notes, not only what is new.")
@click.option("--tidy", is_flag=True, help="Also propose a clean-up of what is in force.")
@click.option("--export", is_flag=True, help="Print the question for a chat model, and stop.")
@click.option(
    "--apply", "reply", type=click.File("rb"), metavar="FILE", help="Dream with its reply to that."
)
@json_option
def dream(
    dry_run: bool, backfill: bool, tidy: bool, export: bool, reply: IO[bytes] | None, as_json: bool
) -> None:
    """Promote what lasts, and retire what has changed."""
    if export and reply:
        raise click.UsageError("Give --export first, then --apply with the reply.")
    if export:
        prompt = open_memory().dream_prompt(backfill=backfill)
        show({"prompt": prompt}, as_json, lambda _: [prompt])
        return
    answer = decode(reply.read()).text if reply else None
    result = open_memory().dream(dry_run=dry_run, backfill=backfill, tidy=tidy, reply=answer)
    warn(*result.warnings)
    show(result, as_json, _dream_lines)


def _dream_lines(result: "Dream") -> Iterator[str]:
    yield from _change_lines(result.changes)
    yield from _proposal_lines(result.proposals)
    yield result.summary
    if result.rollups:
        yield f"Weekly and monthly rollups: {len(result.rollups)}."
    if result.older_notes:
        yield f"Older notes left unread: {result.older_notes}. `dream --backfill` reads them."
    if result.dry_run:
        yield "This was a dry run, so nothing was written."
    elif result.proposals:
        yield "Tick proposals in DREAMS.md, or settle them with `memkeeper review`."


def _change_lines(changes: Iterable["EntryChange"]) -> Iterator[str]:
    fates = {
        "supersede": " (superseded)",
        "expire": " (expired)",
        "move": " (moved to the archive)",
    }
    for change in changes:
        fate = dim(fates.get(change.action, ""))
        yield _signed(_SIGNS.get(change.action, "-"), change.path, change.text) + fate


def _signed(sign: str, path: str, text: str) -> str:
    return f"{click.style(f'{sign} {path}', fg=SIGN_COLOURS.get(sign))}  {text}"


def _proposal_lines(proposals: Iterable["Proposal"]) -> Iterator[str]:
    for proposal in proposals:
        instead = f" (in place of: {proposal.replaces})" if proposal.replaces else ""
        yield f"? {dim(proposal.id)} {proposal.action}: {proposal.text}{dim(instead)}"


@click.command(epilog=examples("review", "review --accept k3f5a2xq7m --reject p6d2m4vn3c"))
@click.option("--accept", metavar="ID", multiple=True, help="Do what this proposal says.")
@click.option("--reject", metavar="ID", multiple=True, help="Drop it, and never offer it again.")
@json_option
def review(accept: tuple[str, ...], reject: tuple[str, ...], as_json: bool) -> None:
    """List, accept or refuse proposals."""
    show(open_memory().review(accept=accept, reject=reject), as_json, _review_lines)


def _review_lines(result: "Proposals") -> Iterator[str]:
    yield from _change_lines(result.changes)
    yield from _proposal_lines(result.proposals)
    if not result.proposals:
        yield "No proposal is waiting."


@click.command(
    context_settings=FREE_TEXT, epilog=examples("why k3f5a2xq7m", 'why "grams, not cups"')
)
@click.argument("target", metavar="ID|TEXT")
@audience_option
@json_option
def why(target: str, audience: Audience, as_json: bool) -> None:
    """Explain why something is, or is not, in long-term memory."""
    show(open_memory(audience).why(target), as_json, _explanation_lines)


def _explanation_lines(result: "Explanation") -> Iterator[str]:
    for entry in result.entries:
        state = "hand-written" if entry.hand_written else f"since {entry.since}"
        yield f"{entry.path}:{entry.line} {entry.id} ({entry.status}, {state})\n  {entry.text}"
        yield from (dim(f"  from {source.path}:{source.line}") for source in entry.sources)
    for candidate in result.candidates:
        source = candidate.sources[0]
        parts = ", ".join(f"{name} {value:+.2f}" for name, value in vars(candidate.signals).items())
        yield f"{source.path}:{source.line}\n  {candidate.text}"
        yield f"  score {candidate.score:.2f} {dim(f'({parts})')}"
        yield f"  {candidate.action}: {candidate.reason}"
    yield dim(f"A score of {result.promote_at:g} is promoted, and {result.propose_at:g} proposed.")


@click.command(epilog=examples("history", "history k3f5a2xq7m"))
@click.argument("id", required=False)
@audience_option
@json_option
def history(id: str | None, audience: Audience, as_json: bool) -> None:
    """Show how long-term memory, or one entry, has changed."""
    show(open_memory(audience).history(id), as_json, _history_lines)


def _history_lines(result: "History") -> Iterator[str]:
    for event in result.events:
        successor = dim(f" (by {event.replaced_by})") if event.replaced_by else ""
        day = str(event.date or "undated")
        yield f"{day:10}  {event.action:10}  {dim(event.id)}  {event.text}{successor}"
    if not result.events:
        yield "Nothing has been promoted yet."


@click.command(epilog=examples("undo"))
@json_option
def undo(as_json: bool) -> None:
    """Take back the last dream, review or edit.

    It lists the entries that leave (-) and come back (+). What you edited by hand since stays.
    """
    memory = open_memory()
    before = memory.list()
    result = memory.undo()
    summary = f"Undid the {result.what} of {result.when} in {', '.join(result.paths)}."
    show(result, as_json, lambda _: [*_difference(before, memory.list()), summary])


def _difference(before: "Entries", after: "Entries") -> Iterator[str]:
    old, new = ([(e.path, e.text) for e in listed.entries] for listed in (before, after))
    yield from (_signed("-", *entry) for entry in old if entry not in new)
    yield from (_signed("+", *entry) for entry in new if entry not in old)
