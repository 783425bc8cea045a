from datetime import date

import pytest

from engine.memory.dates import period_in
from engine.pipeline.alerts.wishes import sought
from engine.writing.checking.against_visits import name_in
from engine.writing.checking.numbers import in_digits
from events.beings import beings_in
from events.denials import affirmed
from events.folding import name_key
from events.references import find_references

each_space = pytest.mark.parametrize("space", " \xa0\u2009\u202f")
each_hyphen = pytest.mark.parametrize("hyphen", "-\u2010\u2011")


@each_space
@pytest.mark.parametrize(
    "mention", ["Observation #21", "Obs #21", "Obs. 21", "obs 21", "Obs#21", "entry no. 21"]
)
def test_a_mention_is_found_where_it_stands(space, mention):
    text = f"As in {mention}, 3 came.".replace(" ", space)
    (found,) = find_references(text)
    assert (found.number, text[found.start : found.end]) == (21, mention.replace(" ", space))


@each_space
@each_hyphen
def test_odd_spaces_and_hyphens_mean_the_same(space, hyphen):
    def odd(text):
        return text.replace(" ", space).replace("-", hyphen)

    assert not find_references(odd("See entry 2025-06-02, and entry 5 minutes later."))
    assert [each.word for each in beings_in(odd("A passer-by waved."))] == ["passer-by"]
    assert "people" not in affirmed(odd("A yard, devoid of people."))
    assert "van" in affirmed(odd("A no-nonsense van."))
    assert sought(odd("an animal other than a hen")).in_detection("fox") == "yes"
    assert name_key(odd(" Mary-Lou  II")) == "mary-lou ii"
    assert next(name_in(odd("Then Mary-Lou came."), "Mary-Lou")).span() == (5, 13)
    assert in_digits(odd("twenty-one hens")) == "21 hens"
    assert period_in(odd("foxes on 2025-06-02"), date(2025, 7, 1)).first == date(2025, 6, 2)
