"""How often recall finds the right entry, and says no when there is none, beside baselines in the same run.

python benchmarks/memory/accuracy.py [--embedder local:MODEL] [--part tuning] [--rerank] [--keep DIR]

The diary is generated: 240 entries of repetitive days, with 110 happenings and a near miss for each. Its text and
questions are model-written, and the questions share few words with their answers on purpose. They were split in
half before tuning. The least share of a query's keywords that counts as a match, and the discount for routine,
were chosen with both halves in view. The routine comes from templates, which may flatter that discount.

Cosines do not separate a far paraphrase from a thing that never happened, so with an embedder `query` always finds
something, and `ask` leaves that judgement to the model.
"""

import argparse
import tempfile
from collections.abc import Iterable
from pathlib import Path

import baselines
from corpus import Page, Question, pages, questions
from diaries import open_diary
from embedders import DEFAULT, remembering, with_embedding

from engine.memory.recall import Recall
from events.story import Story

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"


def share(outcomes: Iterable[object]) -> str:
    results = list(map(bool, outcomes))
    return f"{sum(results) / len(results):.0%} ({sum(results)}/{len(results)})"


def searching(recall: Recall) -> baselines.Search:
    return lambda query: [memory.entry for memory in recall.query(query)]


def reranking(recall: Recall) -> baselines.Search:
    from sentence_transformers import CrossEncoder

    judge = CrossEncoder(RERANKER)

    def search(query: str) -> list[int]:
        found = recall.query(query, 10)
        places = judge.rank(query, [f"{memory.seen} {memory.said}" for memory in found]) if found else []
        return [found[place["corpus_id"]].entry for place in places]

    return search


def report_finding(
    searches: dict[str, baselines.Search], asked: list[Question], routine: list[Question]
) -> None:
    print("| Search | Top three | Undated | Dated | First | Routine, of three places |\n|" + "---|" * 6)
    for name, search in searches.items():
        found = [(question, search(question.text)[:3]) for question in asked if question.answers]
        cells = [
            share(question.answers & set(top) for question, top in found),
            share(question.answers & set(top) for question, top in found if not question.dated),
            share(question.answers & set(top) for question, top in found if question.dated),
            share(question.answers & set(top[:1]) for question, top in found),
            share(n in each.answers for each in routine for n in [*search(each.text), 0, 0, 0][:3]),
        ]
        print(f"| {name} | {' | '.join(cells)} |")


def report_refusing(recalls: dict[str, Recall], asked: list[Question], corpus: list[Page]) -> None:
    never = [question.text for question in asked if not question.answers]
    happened = {
        "a topic in the diary's words": list(questions("own_words", corpus)),
        "a topic in other words": list(questions("other_words", corpus)),
        "a paraphrased question": [each for each in asked if each.answers and not each.dated],
    }
    for name, recall in recalls.items():
        print(f"\n{name}\n  never happened, and exists says no: {share(not recall.exists(t) for t in never)}")
        print(f"  never happened, and query finds nothing: {share(not recall.query(t) for t in never)}")
        for kind, topics in happened.items():
            found = (each.answers & {memory.entry for memory in recall.exists(each.text)} for each in topics)
            print(f"  exists finds {kind}: {share(found)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embedder", default=DEFAULT)
    parser.add_argument("--part", choices=["tuning", "held_out"], default="held_out")
    parser.add_argument("--rerank", action="store_true", help=f"also reorder the best ten with {RERANKER}")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the diary and vectors between runs")
    options = parser.parse_args()
    corpus = pages()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        with (
            open_diary(folder / "accuracy", corpus) as diary,
            remembering(options.embedder, folder) as embedder,
        ):
            recalls = {
                name: Recall(with_embedding(diary, model), Story(diary.log), diary.settings.memory)
                for name, model in [("Watchbook, keywords alone", "off"), ("Watchbook", options.embedder)]
            }
            bm25, sentences = baselines.bm25(corpus), baselines.sentence_vectors(corpus, embedder)
            searches = {
                "Summary vectors": baselines.summary_vectors(corpus, embedder),
                "BM25 on the whole text": bm25,
                "Sentence vectors": sentences,
                "BM25 fused with sentence vectors": baselines.fused(bm25, sentences),
                **{name: searching(recall) for name, recall in recalls.items()},
            }
            if options.rerank:
                searches["Watchbook, reranked"] = reranking(recalls["Watchbook"])
            asked = list(questions(options.part, corpus))
            print(f"{options.embedder}, {options.part}\n")
            report_finding(searches, asked, list(questions("routine", corpus)))
            report_refusing(recalls, asked, corpus)


if __name__ == "__main__":
    main()
