from dataclasses import asdict, dataclass, field, replace
from itertools import product

from tmcli.frozen import frozen


def define(decorator):
    @decorator
    class Point:
        x: int
        tags: tuple = field(default_factory=tuple)

    @decorator
    class Marked(Point):
        pass

    return [kind(x, tags) for kind, x, tags in product((Point, Marked), (1, 2), ((), ("a",)))] + [Point(1), (1, ())]


def test_records_behave_as_the_standard_librarys():
    ours, standard = define(frozen), define(dataclass(frozen=True))
    assert [a == b for a, b in product(ours, ours)] == [a == b for a, b in product(standard, standard)]
    assert list(map(hash, ours)) == list(map(hash, standard))
    assert list(map(repr, ours)) == list(map(repr, standard))
    assert asdict(replace(ours[1], x=5)) == {"x": 5, "tags": ("a",)}
