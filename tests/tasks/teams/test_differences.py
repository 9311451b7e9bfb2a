from tasks.db.differences import differences


def test_only_the_settings_that_differ_are_kept():
    before, after = {"choices": ["a"], "shuffle": True}, {"choices": ["a", "b"], "shuffle": True}
    assert differences({"config": (before, after), "name": ("x", "x")}) == [
        {"field": "config.choices", "before": ["a"], "after": ["a", "b"]}
    ]


def test_a_long_text_is_cut_around_its_first_change():
    start, end = "a" * 5_000, "z" * 5_000
    (change,) = differences({"instructions": (f"{start}old{end}", f"{start}new{end}")})
    assert change["before"] == f"…{'a' * 40}old{'z' * 257}…"
    assert change["after"] == f"…{'a' * 40}new{'z' * 257}…"
