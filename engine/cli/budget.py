from datetime import time
from pathlib import Path

import click

from engine.cli.groups import ShowsByDefault
from engine.cli.keeper_text import budget_lines
from engine.cli.options import (
    as_of_option,
    at_option,
    branch_option,
    diary_option,
    json_option,
    open_to_act,
    parse_at,
    print_json,
    print_text,
)
from engine.diary import Diary
from engine.owner.budget import decide, record_money
from engine.writing.keeping.export import budget_data
from engine.writing.keeping.money import show
from engine.writing.keeping.present import state_as_of
from engine.writing.keeping.terms import record_terms
from events.ledger import Ledger

note_option = click.option("--note", default="", help="A few words to go with it.")
# So that a negative amount is not taken for an option.
_AMOUNTS = {"ignore_unknown_options": True}


@click.group("budget", cls=ShowsByDefault)
def command() -> None:
    """Answer the keeper's requests, and record purchases and donations."""


def _ledger(diary: Diary, branch: str | None, at: str | None = None) -> Ledger:
    _, state = state_as_of(diary, branch, parse_at(at, diary.zone, date_means=time.max))
    assert state.ledger
    return state.ledger


@command.command("show")
@as_of_option
@branch_option
@diary_option
@json_option
def show_budget(at: str | None, branch: str | None, folder: Path, as_json: bool) -> None:
    """Show the week's balance, the requests, and the money that has moved."""
    with open_to_act(folder) as diary:
        record_terms(diary)
        ledger = _ledger(diary, branch, at)
    if as_json:
        print_json(budget_data(ledger, diary.zone))
    else:
        print_text("\n".join(budget_lines(ledger, diary.zone)))


@click.argument("request")
@note_option
@at_option
@branch_option
@diary_option
@click.pass_context
def _answer(
    context: click.Context, request: str, note: str, at: str | None, branch: str | None, folder: Path
) -> None:
    approved = context.info_name == "approve"
    with open_to_act(folder) as diary:
        answered = decide(diary, branch, request, approved, note, parse_at(at, diary.zone))
    advice = f" When you have bought it: watchbook budget purchase {answered.id} AMOUNT" * approved
    print_text(f"{'Approved' if approved else 'Declined'}: {answered.item}.{advice}")


_approve = command.command("approve", help="Approve a request, given by its number or item.")(_answer)
command.add_command(
    click.Command("decline", callback=_approve.callback, params=_approve.params, help="Decline a request.")
)


@command.command(context_settings=_AMOUNTS)
@click.argument("item")
@click.argument("amount")
@note_option
@at_option
@branch_option
@diary_option
def purchase(item: str, amount: str, note: str, at: str | None, branch: str | None, folder: Path) -> None:
    """Record that you bought ITEM (or a request's number) for AMOUNT. A negative amount undoes one."""
    with open_to_act(folder) as diary:
        spent = record_money(diary, branch, "purchase", amount, item, note, parse_at(at, diary.zone))
        ledger = _ledger(diary, branch)
    click.echo(f"Spent {show(spent, ledger.currency)}. Available: {show(ledger.available, ledger.currency)}.")


@command.command(context_settings=_AMOUNTS)
@click.argument("amount")
@note_option
@at_option
@diary_option
def donate(amount: str, note: str, at: str | None, folder: Path) -> None:
    """Record a donation. A negative amount undoes one."""
    with open_to_act(folder) as diary:
        given = record_money(diary, None, "donation", amount, "", note, parse_at(at, diary.zone))
        ledger = _ledger(diary, None)
    click.echo(
        f"Received {show(given, ledger.currency)}. Available: {show(ledger.available, ledger.currency)}."
    )
