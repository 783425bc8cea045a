"""What an entry's hours held, in a few sentences: who came, by its visits, and what was done, by its descriptions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from engine.base.sentences import shorten, words
from engine.memory.statements import Statement, in_company, joined, present_in, statements_of
from engine.memory.views import ONE_VIEW, Views, captioned, located
from events.journal import Frame, frames_of
from events.roster import names_of
from events.story import Story
from events.times import Interval
from events.visits import Visit
from events.visits_within import by_kind, visits_within
from events.visits_words import counted, listed, number, plural, roughly, way, who

SEEN_LENGTH = 240
_VISITS_LENGTH = 150
_FOR_VIEWS, _MOST_VIEWS = 100, 3  # more characters where there are several cameras, and how many are quoted
_MOST_NAMED = 6
_OF_A_BEING = 3  # times the weight of scenery


@dataclass(frozen=True)
class VisitTeller:
    names: Mapping[int, str]
    zone: ZoneInfo
    views: Views = field(default_factory=dict)

    def of_one_kind(self, visits: Sequence[Visit]) -> str:
        """One sentence for each view, however many they are."""
        groups: dict[str, list[Visit]] = {}
        for visit in visits:
            groups.setdefault(self.views.get(visit.camera, ""), []).append(visit)
        return " ".join(
            located(self._in_one_view(own), view, self.names.values()) for view, own in groups.items()
        )

    def _in_one_view(self, visits: Sequence[Visit]) -> str:
        first, most = visits[0], max(visit.count for visit in visits)
        named = dict.fromkeys(self.names[id] for visit in visits for id in visit.subjects if id in self.names)
        names = {} if len(named) > _MOST_NAMED else self.names
        start, seconds = f"{first.start.astimezone(self.zone):%H:%M}", sum(visit.seconds for visit in visits)
        if len(visits) == 1:
            is_several = most > 1 or (names and len(named) > 1)
            parts = [
                f"{who(first, names)} {'were' if is_several else 'was'} in view at {start}"
                + f" for {roughly(seconds)}" * (seconds > 0),
                way(first),
                f"at most {counted(first.kind, most)} at once" if names and named and is_several else "",
            ]
        else:
            last = f"{max(visit.end for visit in visits).astimezone(self.zone):%H:%M}"
            among = f" ({listed(list(named))})" if names and named else ""
            parts = [
                f"{number(len(visits))} visits by {plural(first.kind)}{among} "
                + (f"at {start}" if last == start else f"from {start} to {last}"),
                f"at most {number(most)} at once" if most > 1 else "one at a time",
                f"{roughly(seconds)} in all" * (seconds >= 2),
            ]
        text = ", ".join(filter(None, parts))
        return f"{text[0].upper()}{text[1:]}."

    def of_all(self, visits: list[Visit], limit: int) -> str:
        """Where there is no room to tell every kind, those that stayed longest are only named: they live there."""
        groups = list(by_kind(visits).values())
        briefest = sorted(groups, key=lambda group: sum(visit.seconds for visit in group))
        text = ""
        for count in range(len(groups), 0, -1):
            rest = [counted(group[0].kind, max(visit.count for visit in group)) for group in briefest[count:]]
            told = [self.of_one_kind(group) for group in groups if group in briefest[:count]]
            text = " ".join([*told, *[f"Also {listed(rest)}."] * bool(rest)])
            if len(text) <= limit:
                break
        return shorten(text, limit)


def seen_in(story: Story, entry: int, hours: Interval, zone: ZoneInfo, views: Views = ONE_VIEW) -> str:
    """It is made from the log as it stands, so it invents nothing and follows lessons and corrections."""
    names = names_of(story)
    visits = visits_within(story.log, hours, names)
    came = VisitTeller(names, zone, views).of_all(visits, _VISITS_LENGTH + _FOR_VIEWS * bool(views))
    groups: dict[str, list[Frame]] = {}
    for frame in frames_of(story, entry):
        groups.setdefault(views.get(frame.camera, ""), []).append(frame)
    room = SEEN_LENGTH + 2 * _FOR_VIEWS * bool(views) - len(came) - bool(came)
    told = list(groups.items())[:_MOST_VIEWS]
    done = (captioned(gist(own, room // len(told), had_visits=bool(visits)), view) for view, own in told)
    return " ".join(filter(None, [came, *done]))


def gist(frames: Iterable[Frame], limit: int = SEEN_LENGTH, *, had_visits: bool = False) -> str:
    """The few statements that say most of what happened, in their own order."""
    weights = _weighed(list(frames), had_visits)
    order = _in_order(weights)
    chosen: set[Statement] = set()
    covered: set[str] = set()

    def text_with(*more: Statement) -> str:
        return joined(each.text for each in order if each in chosen or each in more)

    def gain(statement: Statement) -> float:
        own = set(words(statement.sentence))
        return weights[statement] * len(own - covered) / (len(own) + 1)

    waiting = list(order)
    while waiting and gain(best := max(waiting, key=gain)):
        waiting.remove(best)
        if len(text_with(best)) <= limit:
            chosen.add(best)
            covered.update(words(best.text))
            room = limit - len(text_with())
            waiting = [each for each in waiting if len(each.sentence) < room]
        elif not chosen:  # what matters most is cut, sooner than left out
            return shorten(best.text, limit)
    return text_with()


def quoted(statements: Sequence[str]) -> str:
    """Statements from any frames of one entry, side by side."""
    has_company = any(map(present_in, statements))
    return joined(filter(None, map(in_company, statements)) if has_company and statements[1:] else statements)


def besides(seen: str, known: str) -> str:
    """Less the sentences that are known already, unless another leans on them."""
    return joined(each.text for each in statements_of(seen) if each.sentence not in known)


def _weighed(frames: list[Frame], had_visits: bool) -> dict[Statement, float]:
    """With visits to tell who came, scenery is quoted only if no description tells what was done."""
    descriptions = dict.fromkeys(frame.description for frame in frames)
    has_company = had_visits or any(map(present_in, descriptions))
    statements = {
        text: list(statements_of(in_company(text) if has_company else text)) for text in descriptions
    }
    firsts: dict[str, Statement] = {}
    weights: dict[Statement, float] = {}
    deeds = set()
    for frame in frames:
        for each in statements[frame.description]:
            if each.text not in firsts and present_in(each.text):
                deeds.add(each)
            first = firsts.setdefault(each.text, each)
            weight = 100 if frame.corrected else 2 if frame.role == "peak" else 1
            # A description leads with its subject, and trails off into scenery.
            weight *= _OF_A_BEING if first in deeds else 1
            weights[first] = max(weights.get(first, 0), weight / (1 + each.place))
            deeds.update([first] * frame.corrected)
    return {each: weight for each, weight in weights.items() if each in deeds or not (had_visits and deeds)}


def _in_order(weights: dict[Statement, float]) -> list[Statement]:
    """Each follows what it leans on. A "she" with nobody to lean on can only come first."""
    families: dict[str, list[Statement]] = {}
    dangling = max((each for each in weights if each.is_dangling), key=lambda s: weights[s], default=None)
    for each in weights:
        if not each.is_dangling:
            families.setdefault(each.antecedent or each.sentence, []).append(each)
    return [*filter(None, [dangling]), *(each for family in families.values() for each in family)]
