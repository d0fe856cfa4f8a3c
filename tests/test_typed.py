from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hairline.core.errors import HairlineError
from hairline.core.typed import DISTANCE_M, KNOWN_LENGTH_MM, LIMIT_MM, MM_PER_PX, parse_date, parse_temperature_c


@pytest.mark.parametrize(
    "text", ["0.25", "0,25", " .25 ", "0,250", "0.25mm", "0,25\u00a0MM/px", "2.5e-1", "1/4", "\uff10.\uff12\uff15"]
)
def test_a_quarter_of_a_millimetre_however_it_is_typed(text):
    assert MM_PER_PX.parse(text) == 0.25


@pytest.mark.parametrize(
    ("text", "unit", "mm"), [("12 cm", None, 120), ("2", "in", 50.8), ('1/8"', None, 3.175), ("40 mm", "in", 40)]
)
def test_a_typed_unit_wins_over_the_fields(text, unit, mm):
    assert KNOWN_LENGTH_MM.parse(text, unit) == pytest.approx(mm)


@pytest.mark.parametrize(
    "text",
    [
        "1 1/2 in",
        "1-1/2 inches",
        "1½\u201d",
        "1 ½\u2033",
        "1.500 in",
        "0.125 feet",
        "38100 \u00b5m",
        "38,1 mm per pixel",
    ],
)
def test_an_inch_and_a_half_however_it_is_typed(text):
    assert KNOWN_LENGTH_MM.parse(text) == pytest.approx(38.1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0", "more than zero"),
        ("-1", "more than zero"),
        ("5000", "between"),
        ("1e999", "between"),
        ("nan", "a number"),
        ("", "a number"),
        ("1,2,3", "a number"),
        ("1/0", "a number"),
    ],
)
def test_an_impossible_value_is_refused_in_plain_words(text, cause):
    with pytest.raises(HairlineError, match=cause):
        MM_PER_PX.parse(text)


def test_thousands_or_decimals_is_asked_only_where_both_could_be_meant():
    assert DISTANCE_M.parse("2,345") == 2.345
    with pytest.raises(HairlineError, match=r"type 1250 or 1\.25$"):
        KNOWN_LENGTH_MM.parse("1,250")


@given(st.floats(0.01, 200), st.sampled_from(".,"))
def test_any_limit_comes_back_as_typed(value, separator):
    assert LIMIT_MM.parse(f"{value:.4f}".replace(".", separator)) == round(value, 4)


@given(st.text() | st.text('0123456789.,-e/ min"'))
def test_any_text_gives_a_value_in_range_or_a_message(text):
    try:
        assert LIMIT_MM.allows(LIMIT_MM.parse(text))
    except HairlineError as error:
        assert str(error).startswith("The width limit")


@given(st.datetimes(datetime(1950, 1, 1), datetime(2025, 1, 1)))
def test_a_date_is_read_as_it_was_meant_or_refused_as_ambiguous(moment):
    moment = moment.replace(second=0, microsecond=0, fold=0)
    for form in ("%Y-%m-%d %H:%M", " %d.%m.%Y, %H:%M", "%Y/%m/%dT%H:%M:00"):
        assert parse_date(moment.strftime(form)) == moment
    for form in ("%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M"):
        if moment.day > 12 or moment.day == moment.month:
            assert parse_date(moment.strftime(form)) == moment
        else:
            with pytest.raises(HairlineError, match=f"two ways.*{moment.date()}"):
                parse_date(moment.strftime(form))


@pytest.mark.parametrize(
    ("text", "cause"), [("2021-02-30", "no such date"), ("1.2.21", "like 2026"), ("2999-01-01", "cannot")]
)
def test_an_impossible_date_is_named(text, cause):
    with pytest.raises(HairlineError, match=cause):
        parse_date(text)


@pytest.mark.parametrize(
    ("text", "celsius"),
    [("-3,5", -3.5), ("\u22123.5 °C", -3.5), ("+20\u2103", 20), ("20 \u00baC", 20), ("41 F", 5), ("0", 0)],
)
def test_a_temperature_however_it_is_typed(text, celsius):
    assert parse_temperature_c(text) == celsius


@given(st.text(max_size=12) | st.from_regex(r"[0-9]{1,4}[-./][0-9]{1,2}[-./][0-9]{1,4}", fullmatch=True))
def test_any_text_gives_a_value_or_a_message(text):
    for parse, kind in ((parse_date, datetime), (parse_temperature_c, float)):
        with suppress(HairlineError):
            assert isinstance(parse(text), kind)
