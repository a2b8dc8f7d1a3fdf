"""What a check yields about a place in the results: figures, and sentences about them."""

from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from ..stats.rates import Estimate, Rate, wilson

PLACE = ("dimension", "model", "variant", "attribute", "group", "item", "metric")
"""The fields that identify a measurement within an audit."""
READING = ("value", "low", "high", "n", "verdict")
FIELDS = (*PLACE, *READING)
"""Those that JSON and CSV give."""
_place = attrgetter(*PLACE)
place_of, _row = itemgetter(slice(len(PLACE))), itemgetter(slice(len(FIELDS)))
"""Of a measurement, whose fields begin with those."""


class Measurement(NamedTuple):
    """One figure."""

    dimension: str = ""
    model: str = ""
    variant: str = ""
    attribute: str = ""
    group: str = ""
    item: str = ""
    metric: str = ""
    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int | None = None
    verdict: str = ""
    rate: Rate | None = None
    """What it was worked out from, if it is a rate."""
    withheld: bool = False
    """A report has taken its value out. That is not the same as undefined."""
    against: str = ""
    """The comparator that it is set against, where that need not be the reference."""

    @property
    def key(self) -> tuple[str, ...]:
        return place_of(self)

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.value, self.low, self.high)

    def row(self) -> tuple[Any, ...]:
        """The values of FIELDS."""
        return _row(self)

    def at(self, **fields: Any) -> "Measurement":
        """A copy with other fields. Checks build a place this way, and then give figures `of` it."""
        # This and `of` make every figure of an audit, in half the time of `_replace` and the constructor.
        values = list(self)
        for name, value in fields.items():
            values[POSITIONS[name]] = value
        return tuple.__new__(Measurement, values)

    def of(
        self,
        metric: str,
        value: float | None = None,
        low: float | None = None,
        high: float | None = None,
        n: int | None = None,
        verdict: str = "",
        rate: Rate | None = None,
    ) -> "Measurement":
        """A figure at the same place."""
        return tuple.__new__(Measurement, (*self[:6], metric, value, low, high, n, verdict, rate, False, ""))

    def of_rate(self, metric: str, rate: Rate, confidence: float, verdict: str = "") -> "Measurement":
        """A rate at the same place, with its Wilson interval."""
        return self.of(metric, *wilson(rate, confidence), rate.people, verdict, rate)

    def finding(self, code: str, verdict: str, message: str, weight: float = 0.0) -> "Finding":
        """A finding about this figure or place."""
        return Finding._make((code, verdict, message, *_place(self), weight, self.against))


POSITIONS = {name: at for at, name in enumerate(Measurement._fields)}


class Finding(NamedTuple):
    """Something that the auditor should know, in a sentence, and the figures that it is about."""

    code: str
    verdict: str
    message: str
    dimension: str = ""
    model: str = ""
    variant: str = ""
    attribute: str = ""
    group: str = ""
    item: str = ""
    metric: str = ""
    weight: float = 0.0
    """Orders findings of one verdict, the heaviest first: 0 is slight and 1 is as bad as it gets."""
    against: str = ""
    """The group that its own is compared with, if it is about two."""

    @property
    def key(self) -> tuple[str, ...]:
        """What stays the same when a later audit finds the same thing."""
        return (self.code, *_place(self))

    @property
    def place(self) -> Measurement:
        return Measurement(*_place(self)).at(against=self.against)


class Fact(NamedTuple):
    """How a result came about, as text: the data's hash, band edges, the features used, a sample's size."""

    name: str
    text: str
    about: str = ""
    """Which check, model, column or outlet, where there can be several."""
    attribute: str = ""

    @property
    def key(self) -> str:
        """Its name in `Audit.facts` and in JSON."""
        return ":".join(filter(None, (self.name, self.about, self.attribute)))
