"""The owner's side of the budget. No model reaches any of this."""

from datetime import datetime
from decimal import Decimal
from typing import Literal

from engine.diary import Diary
from engine.exchange.publishing import refresh_site
from engine.writing.keeping.dating import dated
from engine.writing.keeping.money import parse_amount
from engine.writing.keeping.terms import record_terms
from events.errors import WatchbookError
from events.event import NewEvent
from events.ledger import BudgetRequest, item_key, requests_and_acts
from events.payloads.budget import BudgetDecided, MoneyMoved
from events.story import Story


def decide(
    diary: Diary, branch: str | None, which: str, approved: bool, note: str, at: datetime | None
) -> BudgetRequest:
    record_terms(diary)
    with diary.log.transaction():
        request = _find_request(Story(diary.log, branch), which)
        if request is None:
            raise WatchbookError(f"There is no request {which!r}. `watchbook budget` lists them.")
        if request.status in ("purchased", "approved" if approved else "declined"):
            raise WatchbookError(
                f"The request for {request.item} is already {request.status}. See `watchbook budget`."
            )
        occurred, effective = _dated_after(diary, request, at, branch)
        decision = BudgetDecided(item=request.item, approved=approved, note=note, effective=effective)
        diary.log.append(NewEvent(decision, occurred, causes=[request.id]))
    diary.afterwards(refresh_site)
    return request


def record_money(
    diary: Diary,
    branch: str | None,
    kind: Literal["purchase", "donation"],
    typed: str,
    item: str,
    note: str,
    at: datetime | None,
) -> Decimal:
    """A purchase closes the request for its item, which may be given by the request's number."""
    amount = parse_amount(typed, diary.settings.budget.currency)
    if not amount and kind == "donation":
        raise WatchbookError("A donation of nothing is not recorded. Give an amount.")
    record_terms(diary)
    with diary.log.transaction():
        request = _find_request(Story(diary.log, branch), item) if item else None
        if item.lstrip("#").isdecimal() and (
            request is None or (request.status == "purchased" and amount >= 0)
        ):
            raise WatchbookError(
                f"There is no open request {item}. Name the item to record a purchase anyway."
            )
        answered = request if request and request.is_open else None
        occurred, effective = _dated_after(diary, answered, at, branch)
        item = request.item if request else item
        moved = MoneyMoved(kind=kind, amount=amount, item=item, note=note, effective=effective)
        diary.log.append(NewEvent(moved, occurred, causes=[answered.id] if answered else []))
    diary.afterwards(refresh_site)
    return amount


def _find_request(story: Story, which: str) -> BudgetRequest | None:
    requests, _, _ = requests_and_acts(story)
    matching = [r for r in requests if str(r.id) == which.lstrip("#") or item_key(r.item) == item_key(which)]
    if not matching:
        return None
    # An answer goes to the latest request for an item, so an older one cannot be answered any more.
    latest = [request for request in requests if item_key(request.item) == item_key(matching[-1].item)][-1]
    if latest != matching[-1]:
        raise WatchbookError(f"Request {which} is closed. Answer {latest.id}, the latest for {latest.item}.")
    return latest


def _dated_after(
    diary: Diary, request: BudgetRequest | None, at: datetime | None, branch: str | None
) -> tuple[datetime, datetime]:
    occurred, effective = dated(diary, at, branch)
    if request and at and at < request.time:
        made = request.time.astimezone(diary.zone).isoformat(timespec="minutes")
        raise WatchbookError(f"The request for {request.item} was made at {made}. Give a later --at.")
    return occurred, max(effective, request.answered or effective) if request else effective
