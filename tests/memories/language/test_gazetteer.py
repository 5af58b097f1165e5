import pytest

from memories.language.gazetteer import Relation, named_in, narrowest, relation


@pytest.mark.parametrize(
    ("expected", "pairs"),
    [
        (Relation.NESTED, "Austin/Texas, leeds/the UK, Munich/Bayern, München/Munich, Osaka/日本"),
        (Relation.NESTED, "Brooklyn/New York, Camden Town/London, Lyon/Europe"),
        (Relation.APART, "Paris/Texas, York/New York, Leeds/Scotland, Berlin/Smallville"),
        (Relation.UNSURE, "Leeds/Yorkshire, Smallville/Kansas"),
    ],
)
def test_two_places_are_related_in_either_order(expected, pairs):
    for one, other in (pair.split("/") for pair in pairs.split(", ")):
        assert relation(one, other) == relation(other, one) == expected, (one, other)


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("im in bruges now, moved in March", ["bruges"]),
        ("moved to a nice flat", []),
        ("moved to Nice", ["Nice"]),
        ("moved to Austin, Texas", ["Austin"]),
        ("我搬到上海了", ["上海"]),
        ("я переехал в Москву", ["Москву"]),
    ],
)
def test_places_are_found_as_typed(text, places):
    assert narrowest(named_in(text)) == places
