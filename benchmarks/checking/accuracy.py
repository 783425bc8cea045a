"""How many invented sentences a checker catches, how many others it flags, and what is left after the cut.

python -m benchmarks.checking.accuracy [--checker MODEL|off] [--part PART] [--errors] [NAME...]
"""

# The set is 370 natural sentences, from 34 drafts by SmolLM2-1.7B on made-up briefings, and 300 planted ones:
# faults of 13 sorts, true paraphrases and musings. All were model-labelled, by the rule in labels.toml, before
# any checker saw them. An invention classed as musing is a miss.
#
# Only the fresh part, which is the default, was never tuned on. It has 14 drafts on the same briefings, and
# planted sentences on five of them. The word lists were written with all the briefings in view.
#
#                                          Natural                Planted
#     Checker       Part                   Caught     Flagged     Caught       Flagged (wrongly)
#     Entailment    fresh                  15 of 27   7 of 88     32 of 35     1 of 25
#     Entailment    tuning and held out    64 of 80   10 of 175   137 of 140   4 of 100
#     Rules alone   held out               0 of 32    0 of 87     10 of 70     0 of 50
#
# The rules caught every planted time, temperature, price and reference. SmolLM2-1.7B is too small to be a chat
# checker: in a part run on harbour-storm it caught 3 of 7 planted faults, one of them by rule, and called both
# musings supported.
#
# On the fresh part, with no redraft, the cut takes invented sentences from 27 of 115 to 12 of 91, and 1 of the
# 14 drafts cannot stand. Over five drafts, a check took a median of 4.8 s and at most 7.6 s, on two busy AVX2
# cores. The whole process peaked at 835 MB.

import argparse
import resource
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.checking.corpus import cases
from engine.diary import Diary
from engine.diary.calls.recording import Caller
from engine.diary.recipe import recipe_in_files
from engine.models.catalogue import catalogue
from engine.models.errors import ModelError
from engine.writing.checking.chat_judge import ChatJudge
from engine.writing.checking.check import check
from engine.writing.checking.draft import Draft
from engine.writing.checking.editing import edit
from engine.writing.checking.judges import open_judge
from engine.writing.checking.review import Reviewer


def share(outcomes):
    results = list(map(bool, outcomes))
    return f"{sum(results) / len(results):.0%} ({sum(results)}/{len(results)})" if results else "none"


def planted_verdicts(case, diary, recipe, checker):
    """One at a time, so that none follows from another; but together for a chat model, which is slow."""
    judge = None if checker == "off" else open_judge(Caller(diary, checker, "check"), recipe)
    sentences = [each.sentence for each in case.planted]
    for batch in [sentences] if isinstance(judge, ChatJudge) else [[sentence] for sentence in sentences]:
        try:
            yield from check(batch, case.evidence, judge)
        except ModelError as error:
            print(f"{case.name}: only the rules judged the planted sentences. {error}")
            yield from check(batch, case.evidence, None)


def report_sentences(judged):
    for origin in ("natural", "planted", "both"):
        rows = [
            row for row in judged if origin in ("both", "natural" if row[0].sort == "natural" else "planted")
        ]
        flagged = defaultdict(list)
        for labelled, verdict in rows:
            group = labelled.label if labelled.label in ("invented", "musing") else "true"
            flagged[group].append(verdict.kind == "unsupported")
        print(
            f"{origin}: caught {share(flagged['invented'])}; flagged {share(flagged['true'] + flagged['musing'])},"
            f" being true {share(flagged['true'])} and musing {share(flagged['musing'])}"
        )
    by_sort = defaultdict(list)
    for labelled, verdict in judged:
        if labelled.label == "invented" and labelled.sort != "natural":
            by_sort[labelled.sort].append(verdict.kind == "unsupported")
    print(
        "planted, by fault:", "; ".join(f"{sort} {sum(each)}/{len(each)}" for sort, each in by_sort.items())
    )
    passed = [(labelled.label, verdict.kind) for labelled, verdict in judged if verdict.kind != "unsupported"]
    print(
        "misses classed as musing:", share(kind == "musing" for label, kind in passed if label == "invented")
    )
    print("rightly passed, and of the right kind:", share(a == b for a, b in passed if a != "invented"))


def report_entries(reviews):
    before, after, held = [], [], []
    for case, review in reviews:
        is_invented = {each.sentence: each.label == "invented" for each in case.natural}
        edited = edit(review)
        before += [each.label == "invented" for each in case.natural]
        held.append(not edited.stands)
        if edited.stands:
            after += [is_invented[verdict.sentence] for each in edited.paragraphs for verdict in each]
    print(f"invented sentences in whole entries: {share(before)} unchecked, {share(after)} after the cut")
    print("first drafts that could not stand:", share(held))
    print(
        "drafts on which the checker failed:", share(review.checked == "unchecked" for _, review in reviews)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these briefings")
    parser.add_argument("--checker", default=catalogue()["checking"]["entailment"])
    parser.add_argument("--part", choices=["tuning", "held out", "fresh"], default="fresh")
    parser.add_argument("--errors", action="store_true", help="list the misses and false alarms")
    arguments = parser.parse_args()
    chosen = [case for case in cases(arguments.part) if case.name in arguments.names or not arguments.names]
    judged, reviews, seconds = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "diary.toml").write_text(f'[models]\nchecker = "{arguments.checker}"\n')
        with Diary.open(Path(folder)) as diary:
            recipe = recipe_in_files(diary)
            for case in chosen:
                # These come first, so that loading the model is not timed.
                judged += zip(
                    case.planted, planted_verdicts(case, diary, recipe, arguments.checker), strict=True
                )
                reviewer = Reviewer(Caller(diary, recipe.writer, "write"), recipe)
                started = time.monotonic()
                review = reviewer.review(Draft(case.title, case.text), case.evidence)
                seconds.append(time.monotonic() - started)
                reviews.append((case, review))
                judged += zip(case.natural, review.verdicts, strict=True)
    for labelled, verdict in judged if arguments.errors else ():
        if (labelled.label == "invented") != (verdict.kind == "unsupported"):
            print(
                f"{labelled.label} ({labelled.sort}) as {verdict.kind}: {labelled.sentence} {verdict.fault}"
            )
    report_sentences(judged)
    report_entries(reviews)
    print(f"seconds a draft: median {statistics.median(seconds):.1f}, most {max(seconds):.1f}")
    print(f"peak memory of the process: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
