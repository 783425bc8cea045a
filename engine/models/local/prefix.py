"""Keeps the attention state of the writer's last prompt, most of which a redraft or the next entry repeats."""

from dataclasses import dataclass, field
from itertools import takewhile
from operator import eq
from typing import Any

import transformers

_LEAST_LEFT = 8  # tokens; the network needs something to read


@dataclass
class Prefix:
    tokens: list[int] = field(default_factory=list)
    layers: list[tuple[Any, Any]] = field(default_factory=list)

    def cache_for(self, config: Any, tokens: list[int], total: int) -> Any:
        """A cache that already holds as much of `tokens` as was read before."""
        # The default cache copies itself whole for every token.
        cache = transformers.StaticCache(config=config, max_cache_len=total)
        if shared := sum(takewhile(bool, map(eq, self.tokens, tokens[:-_LEAST_LEFT]))):
            for number, (keys, values) in enumerate(self.layers):
                cache.update(keys[:, :, :shared], values[:, :, :shared], number)
        return cache

    def keep(self, tokens: list[int], cache: Any) -> None:
        self.tokens, self.layers = [], []
        # A sliding or recurrent layer has already lost the start.
        if tokens and all(type(layer) is transformers.StaticLayer for layer in cache.layers):
            read = len(tokens)
            self.layers = [
                (one.keys[:, :, :read].clone(), one.values[:, :, :read].clone()) for one in cache.layers
            ]
            self.tokens = tokens
