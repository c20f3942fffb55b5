"""What model calls cost. Prices are US dollars per million tokens."""

import math
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from cyclotron_catalog.domain.deployments import FOUNDRY_MODEL
from cyclotron_catalog.domain.encoding import parsing
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.errors import InputError, suggestion
from cyclotron_catalog.ingest.text import decode
from cyclotron_catalog.store.files import MIB, read_input

Dollars = Annotated[float, msgspec.Meta(ge=0, le=1e6)]


class ModelCall(NamedTuple):
    """One model call's tokens. `cached` is a part of `input`."""

    input: int
    cached: int
    output: int
    reported: bool
    """Whether the provider gave any count."""
    seeded: bool = False
    """Whether an earlier run's cache had the answer, so that the call was never made."""


class Price(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A model's rates.

    A request of more than `above_input_tokens` is billed whole at the `above_` rates, and the
    cached rate stays.
    """

    input: Dollars
    output: Dollars
    cached_input: Dollars | None = None
    above_input_tokens: Annotated[int, msgspec.Meta(ge=0)] | None = None
    above_input: Dollars | None = None
    above_output: Dollars | None = None
    source: str = "A price supplied with the run."

    def __post_init__(self) -> None:
        if (self.above_input_tokens, self.above_input, self.above_output).count(None) not in (0, 3):
            raise ValueError("above_input_tokens, above_input and above_output go together")


DEFAULT_MODEL = "gpt-4.1-mini"
PRICES = {
    DEFAULT_MODEL: Price(0.40, 1.60, 0.10, source="OpenAI's model page, 2026-10-09."),
    "gpt-4.1": Price(2.00, 8.00, 0.50, source="OpenAI's model page, 2026-10-09."),
    "gpt-6-luna": Price(
        0.10, 0.50, 0.01, 272_000, 0.20, 0.75, source="LiteLLM's price table, 2026-10-11."
    ),
    "jev": Price(0.042, 0.0, source="TypeSafe's list price."),
    FOUNDRY_MODEL: Price(0.042, 0.0, source="Microsoft's list price."),
    "kev": Price(0.0, 0.0, source="It runs locally."),
}
_PROVIDER_MODELS = {"jev": "jev", "kev": "kev", "foundry": FOUNDRY_MODEL}
_PER_MILLION = "_usd_per_mtok"


class Tariff(NamedTuple):
    """The price at which one model of a run is billed."""

    model: str
    price: Price
    guessed: bool = False
    """Whether the default stands in for an unknown model."""

    def described(self) -> Document:
        """The tariff as the fixture states it."""
        description = {"model": self.model}
        for key, value in msgspec.structs.asdict(self.price).items():
            if value is not None:
                description[key + _PER_MILLION if key.endswith("put") else key] = value
        return description

    @classmethod
    def from_description(cls, description: Document) -> "Tariff":
        """The tariff that a fixture states."""
        fields = {key.removesuffix(_PER_MILLION): value for key, value in description.items()}
        rates = {key: fields[key] for key in Price.__struct_fields__ if key in fields}
        return cls(description["model"], msgspec.convert(rates, Price))

    def usage(self, calls: Sequence[ModelCall]) -> Document:
        """The fixture's block of these calls' tokens and dollars."""
        usage = _tokens(calls)
        if self.price.above_input_tokens is not None:
            above = _tokens([call for call in calls if self._is_above(call)])
            usage |= {f"tier_{key}": count for key, count in above.items()}
        return usage | {"usd": round(self.usd(calls), 6)}

    def usd(self, calls: Sequence[ModelCall]) -> float:
        """What these calls cost, unrounded."""
        price = self.price
        below = [call for call in calls if not self._is_above(call)]
        above = [call for call in calls if self._is_above(call)]
        micro_usd = self._charges(below, price.input, price.output)
        if above:
            micro_usd += self._charges(above, price.above_input or 0.0, price.above_output or 0.0)
        return math.fsum(micro_usd) / 1e6

    def _is_above(self, call: ModelCall) -> bool:
        tier = self.price.above_input_tokens
        return tier is not None and call.input > tier

    def _charges(
        self, calls: Sequence[ModelCall], input_rate: float, output_rate: float
    ) -> list[float]:
        _, all_input, cached, output = _tokens(calls).values()
        cached_rate = input_rate if self.price.cached_input is None else self.price.cached_input
        return [(all_input - cached) * input_rate, cached * cached_rate, output * output_rate]


def _tokens(calls: Sequence[ModelCall]) -> Document:
    return {
        "requests": len(calls),
        "input_tokens": sum(call.input for call in calls),
        "cached_input_tokens": sum(call.cached for call in calls),
        "output_tokens": sum(call.output for call in calls),
    }


def tariff(
    own: dict[str, Price], stated: str | None, model: str | None, provider: str | None = None
) -> Tariff:
    """The tariff of a model.

    It is the first of these: the `stated` model's price, the model's among the user's `own`, the
    provider's, the model's in the table, and the default.
    """
    prices = PRICES | own
    if stated:
        name = _listed(stated, prices)
        if name is None:
            choices = f"choose from {', '.join(prices)}, or add it with `prices=`"
            hint = suggestion(stated, prices, choices)
            raise InputError(f"no price is known for {stated!r}{hint}")
    else:
        name = _listed(model, own) or _PROVIDER_MODELS.get(provider or "") or _listed(model, prices)
    if name is None:
        return Tariff(DEFAULT_MODEL, prices[DEFAULT_MODEL], guessed=True)
    return Tariff(name, prices[name])


def _listed(model: str | None, prices: dict[str, Price]) -> str | None:
    """The name under which a model is listed, which may lack the date that ends its own."""
    dated = (model or "").strip().lower()
    for name in (dated, re.sub(r"-\d{4}-\d\d-\d\d$", "", dated)):
        if name in prices:
            return name
    return None


def read_prices(path: Path) -> dict[str, Price]:
    """A user's own prices, by the model's name in lower case."""
    text = decode(read_input(path, MIB), path)
    with parsing(str(path)):
        tables = dict(_models(tomllib.loads(text)))
        if not tables:
            raise ValueError("it holds no price; write a [model-name] table with input and output")
    prices = {}
    for name, table in tables.items():
        with parsing(f"the price of {name} in {path}"):
            model = name.strip().lower()
            fields = {key.lower(): value for key, value in table.items()}
            if model in prices or len(fields) < len(table):
                raise ValueError("it is given twice, as capitals make no difference")
            prices[model] = msgspec.convert(fields, Price, strict=False)
    return prices


def _models(table: dict[str, Any], name: str = "") -> Iterator[tuple[str, Document]]:
    """Each model's name and table. TOML reads an unquoted [gpt-4.1] as a table within a table."""
    if fields := {key: value for key, value in table.items() if not isinstance(value, dict)}:
        if not name:
            raise ValueError(f"{next(iter(fields))} stands outside any [model-name] table")
        yield name, fields
    for key in sorted(table.keys() - fields.keys()):
        yield from _models(table[key], f"{name}.{key}" if name else key)
