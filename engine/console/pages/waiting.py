"""What waits for the owner: held entries, and the keeper's requests."""

from dataclasses import dataclass
from functools import partial
from itertools import groupby

from engine.console.asking import Asked, Done, Shown, Way, act
from engine.console.jobs import Job
from engine.diary import Diary
from engine.diary.views import views_in
from engine.owner import holding
from engine.owner.budget import decide, record_money
from engine.owner.provenance import visit_line
from engine.writing.keeping.dating import best_known_time
from engine.writing.keeping.money import show
from events.claims import drafts_of
from events.errors import WatchbookError
from events.event import Event
from events.journal import Entry, Frame, as_entry, held_entries
from events.ledger import ledger
from events.payloads.checking import Claim
from events.payloads.entries import EntryHeld
from events.roster import names_of
from events.story import Story
from events.times import Interval
from events.visits_within import placed_within

RETRY = "retry"  # a lane
_MOST_SHOWN = 10  # held entries, oldest first


@dataclass(frozen=True)
class Held:
    entry: Entry
    paragraphs: list[list[Claim]]  # empty if no sentence was weighed
    cut: list[Claim]  # from its last draft
    visits: list[str]
    blurred: list[Frame] | None  # what readers may be shown, if people are private
    retry: Job | None

    @property
    def doubts(self) -> list[Claim]:
        return [claim for claims in self.paragraphs for claim in claims if claim.kind == "unsupported"]


def write_again(number: int, position: int, diary: Diary) -> bool:
    return holding.retry(diary, None, number, position=position)


def _page(asked: Asked) -> Shown:
    diary, story = asked.diary, Story(asked.diary.log)
    drafts, wanted = held_entries(story), asked.number("entry", 0)
    shown = sorted(drafts, key=lambda draft: draft.payload.number != wanted)[:_MOST_SHOWN]
    held = [_held(asked, story, draft) for draft in shown]
    money = ledger(story, diary.zone, best_known_time(diary)) if diary.settings.keeper.enabled else None
    values = {
        "held": held,
        "more": len(drafts) - len(held),
        "is_gone": bool(wanted) and all(draft.payload.number != wanted for draft in drafts),
        "ledger": money,
        "requests": [each for each in money.requests if each.is_open] if money else [],
        "money": partial(show, currency=money.currency if money else ""),
    }
    return Shown("waiting.html", values, any(each.retry and not each.retry.is_over for each in held))


def _held(asked: Asked, story: Story, draft: Event[EntryHeld]) -> Held:
    diary, entry = asked.diary, as_entry(story, draft)
    visits = placed_within(diary.log, Interval(entry.start, entry.end), diary.settings.zones)
    names, views = names_of(story), views_in(diary)
    drafted = [claim for each in drafts_of(diary.log, draft.position)[-1:] for claim in each.claims]
    return Held(
        entry,
        [list(claims) for _, claims in groupby(draft.payload.claims, lambda claim: claim.paragraph)],
        [claim for claim in drafted if claim.kind == "unsupported" and claim.text not in entry.text],
        [visit_line(visit, names, diary.zone, views) for visit in visits],
        _blurred(diary, entry),
        asked.jobs.get(RETRY, str(draft.position)),
    )


def _blurred(diary: Diary, entry: Entry) -> list[Frame] | None:
    from engine.exchange.publishing.building import masthead_of
    from publish.records import publishable_frames

    masthead = masthead_of(diary)
    return publishable_frames(diary.log, entry, masthead) if masthead.spares_people else None


def _accept(asked: Asked) -> Done:
    number, text = asked.number("number"), None
    if "text" in asked.values:
        if not (asked.text("title") and asked.text("text")):
            raise WatchbookError("An entry needs a title and some text.")
        text = f"{' '.join(asked.text('title').split())}\n\n{asked.text('text')}"
    holding.accept(asked.diary, None, number, text, position=asked.number("position"))
    return Done("/waiting", f"Entry {number} is in the journal{', in your words' * bool(text)}.")


def _retry(asked: Asked) -> Done:
    number, position = asked.number("number"), asked.number("position")
    if holding.held_numbered(Story(asked.diary.log), number).position != position:
        raise WatchbookError(
            f"Entry {number} has been written again since you opened this page. Open it again."
        )
    if not (job := asked.jobs.get(RETRY, str(position))) or job.is_over:
        asked.jobs.start(RETRY, str(position), partial(write_again, number, position))
    needs_approval = asked.diary.privacy().approval
    then = (
        "It will wait here for you" if needs_approval else "If it passes its check, it goes into the journal"
    )
    return Done("/waiting", f"Entry {number} is being written again. {then}.")


def _reject(asked: Asked) -> Done:
    holding.reject(asked.diary, None, number := asked.number("number"), position=asked.number("position"))
    return Done("/waiting", f"Entry {number} is dropped.")


def _decide(is_approved: bool, asked: Asked) -> Done:
    request = decide(asked.diary, None, str(asked.number("request")), is_approved, asked.text("note"), None)
    advice = " When you have bought it, record what it cost." * is_approved
    return Done("/waiting", f"{'Approved' if is_approved else 'Declined'}: {request.item}.{advice}")


def _purchase(asked: Asked) -> Done:
    if not (item := asked.text("item")):
        raise WatchbookError("Say what you bought.")
    spent = record_money(asked.diary, None, "purchase", asked.text("amount"), item, "", None)
    return Done("/waiting", f"Recorded: {show(spent, asked.diary.settings.budget.currency)} spent.")


WAYS = [
    Way("/waiting", _page),
    act("/waiting/entries/{number}/accept", _accept),
    act("/waiting/entries/{number}/retry", _retry),
    act("/waiting/entries/{number}/reject", _reject),
    act("/waiting/requests/{request}/approve", partial(_decide, True)),
    act("/waiting/requests/{request}/decline", partial(_decide, False)),
    act("/waiting/purchase", _purchase),
]
