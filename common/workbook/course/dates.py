"""Dates as course sites write them and people type them, all on the course's own clock."""

import re
from datetime import date, datetime, time, tzinfo

from workbook.base import extras
from workbook.base.errors import SetupError

END_OF_DAY = time(23, 59)
LONGEST = 100
DOTTED_CLOCK = re.compile(r"(?<=[\d,]) (\d\d?)\.(\d\d)$")  # As in Finnish.
ADVICE = "write it as in 2027-02-08 23:59, or 8 Feb 2027"


def on_the_clock(moment: date, zone: tzinfo | None) -> datetime:
    """To the minute, so that 23:59:30 meets 23:59. With no zone, it is this machine's."""
    if not isinstance(moment, datetime):
        return datetime.combine(moment, END_OF_DAY)
    local = moment.astimezone(zone) if moment.tzinfo else moment
    return local.replace(second=0, microsecond=0, tzinfo=None)


def parse(text: str, zone: tzinfo | None) -> datetime:
    """In any language. A ValueError if it is no date, or could be two."""
    plain = DOTTED_CLOCK.sub(r" \1:\2", " ".join(text.split()))
    readings = _readings(plain) if len(text) <= LONGEST else set()
    if len(readings) > 1:
        either = " or ".join(f"{moment.day} {moment:%B}" for moment in sorted(readings))
        raise ValueError(f"{text!r} may be {either}: {ADVICE}")
    if not readings:
        raise ValueError(f"{text[:LONGEST]!r} is no date with a year: {ADVICE}")
    (moment,) = readings
    has_time = re.search(r"\d:\d|\d ?[ap]\.?m\b", plain, re.IGNORECASE) or moment.time() != time()
    return on_the_clock(moment if has_time else moment.date(), zone)


def shown(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"


def _readings(text: str) -> set[datetime]:
    try:
        return {datetime.fromisoformat(text)}
    except ValueError:
        pass
    if not extras.has("dateparser"):
        raise SetupError(f"it takes dateparser to read {text!r}: {extras.advice()}")
    import dateparser

    orders = ("YMD",) if re.match(r"\d{4}", text) else ("MDY", "DMY")
    found = (
        dateparser.parse(
            text,
            settings={"DATE_ORDER": order, "STRICT_PARSING": True, "PARSERS": ["absolute-time"]},
        )
        for order in orders
    )
    return {moment for moment in found if moment}
