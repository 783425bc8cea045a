from benchmarks.soak import simulate


def test_outages_rate_limits_a_full_disk_and_kills_lose_and_double_nothing(tmp_path):
    figures, _ = simulate(tmp_path, days=10, kills=2)
    assert figures["kills"] == 2 and figures["calls to a model that was down"] and figures["pictures refused"]
    assert figures["entries"] >= figures["cycles with a picture"] > 12 and figures["digests"] == 1
    assert figures["foxes"] >= 5 and figures["roll calls that found the hen"] >= 5
    assert figures["lessons standing"] == 1
    faults = [
        "pictures neither told nor passed over",
        "pictures in two entries",
        "entries written twice",
        "slots run twice",
        "entries with no summary",
        "foxes with no visit, or two",
        "foxes with no alert, or two",
        "roll calls answered twice",
        "lessons with no picture",
        "faults found by verify",
    ]
    assert {name: figures[name] for name in faults if figures[name]} == {}
