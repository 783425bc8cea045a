import pytest

from events.log import Log
from events.verify import find_faults
from tests.support.history import add_entry, hour


@pytest.fixture
def log(tmp_path):
    with Log(tmp_path) as log:
        add_entry(log, hour(0), "The fox came.")
        assert find_faults(log) == []
        yield log


def behind_the_triggers(log, sql):
    triggers = log.db.tools.triggers_dict
    for name in triggers:
        log.db.execute(f"DROP TRIGGER {name}")
    log.db.execute(sql)
    for definition in triggers.values():
        log.db.execute(definition)


@pytest.mark.parametrize(
    ("sql", "fault"),
    [
        (
            "UPDATE events SET occurred_at = '2020-01-01T00:00:00+00:00' WHERE position = 2",
            "Event 2 was changed",
        ),
        ("DELETE FROM events WHERE position = 2", "2 to 2 are missing"),
        ("DELETE FROM events WHERE position = 4", "projection"),
        ("UPDATE texts SET body = 'The cat came.' WHERE body = 'The fox came.'", "was changed"),
        ("DELETE FROM texts WHERE body = 'The fox came.'", "Event 4 cannot be read"),
    ],
)
def test_a_changed_log_is_noticed(log, sql, fault):
    behind_the_triggers(log, sql)
    assert fault in find_faults(log)[0]


@pytest.mark.parametrize("sql", ["UPDATE entries_rows SET revision = 7", "DROP TABLE entries_rows"])
def test_a_wrong_projection_is_noticed_and_rebuilt(log, sql):
    log.db.execute(sql)
    assert find_faults(log) == ["The projection entries differs from the log. Run `watchbook rebuild`."]
    log.rebuild()
    assert find_faults(log) == []


def test_damaged_and_missing_images_are_named(log):
    (path,) = log.folder.glob("media/*/*.jpg")
    path.write_bytes(b"junk")
    assert find_faults(log) == [f"media/{path.parent.name}/{path.name} is damaged."]
    path.unlink()
    assert find_faults(log) == [f"media/{path.parent.name}/{path.name} is missing."]
