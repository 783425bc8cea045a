"""Judges sentences with an entailment model."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from engine.checking.scope import scope_of
from engine.checking.verdicts import Evidence, Verdict, supported
from engine.sentences import words

Scorer = Callable[[Sequence[tuple[str, str]]], list[tuple[float, float]]]
_MUSING = re.compile(r"\?|\b(?:I|perhaps|maybe)\b", re.IGNORECASE)


@dataclass(frozen=True)
class EntailmentJudge:
    score: Scorer

    def judge(self, sentences: Sequence[str], evidence: Evidence) -> list[Verdict]:
        return [self._verdict(sentence, evidence) for sentence in sentences]

    def _verdict(self, sentence: str, evidence: Evidence) -> Verdict:
        scope, used = scope_of(sentence, evidence), set(words(sentence))
        nearest = sorted(scope.sources, key=lambda source: -len(used.intersection(words(source.text))))[:2]
        scores = self.score([(scope.text_of(source), sentence) for source in nearest])
        if found := [source for source, (entails, _) in zip(nearest, scores, strict=True) if entails > 0.5]:
            return supported(sentence, found)
        if _MUSING.search(sentence):
            return Verdict(sentence, "musing")
        return Verdict(sentence, "unsupported", fault="the notes do not say this")
