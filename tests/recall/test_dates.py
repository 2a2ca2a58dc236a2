from datetime import UTC, datetime

from refl.recall import dates


def test_timestamps_in_any_spelling():
    noon = datetime(2023, 5, 8, 12, tzinfo=UTC).timestamp()
    for spelled in ("2023-05-08T14:00:00+02:00", "May 8, 2023", "2023/05/08 (Mon) 02:21"):
        assert dates.seconds_of(spelled) == noon
    for unreadable in (None, "soon", "31 February 2023", "9999-12-31", "0001-01-01"):
        assert dates.seconds_of(unreadable) is None
