"""What model calls cost. Prices are US dollars per million tokens."""

import math
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from cyclotron_catalog.domain.encoding import parsing
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.privacy import FOUNDRY_MODEL, redact
from cyclotron_catalog.errors import InputError, suggestion
from cyclotron_catalog.ingest.text import decode
from cyclotron_catalog.store.files import MIB, read_input

Dollars = Annotated[float, msgspec.Meta(ge=0, le=1e6)]


class Call(NamedTuple):
    """One model call's tokens. `cached` is a part of `input`."""

    cycle: int | None
    input: int
    cached: int
    output: int
    reported: bool


class Price(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A request of more than `above_input_tokens` is billed whole at the `above_` rates; the cached rate stays."""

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


class Tariff(NamedTuple):
    """The price at which one role is billed. `guessed` is true when the default stands in for an unknown model."""

    model: str
    price: Price
    guessed: bool = False

    def described(self) -> Document:
        fields = {
            key: value
            for key, value in msgspec.structs.asdict(self.price).items()
            if value is not None
        }
        named = {
            f"{key}_usd_per_mtok" if key.endswith("put") else key: value
            for key, value in fields.items()
        }
        return {"model": self.model} | named

    def without(self, secrets: dict[str, str]) -> "Tariff":
        """A user's price may be listed under a private deployment's name, which the table holds in lower case."""
        secrets = secrets | {name.lower(): stand_in for name, stand_in in secrets.items()}
        price = msgspec.structs.replace(self.price, source=redact(self.price.source, secrets))
        return self._replace(model=redact(self.model, secrets), price=price)

    def usage(self, calls: Sequence[Call]) -> Document:
        price = self.price
        above = [
            c
            for c in calls
            if price.above_input_tokens is not None and c.input > price.above_input_tokens
        ]
        usage = _tokens(calls)
        if price.above_input_tokens is not None:
            usage |= {f"tier_{key}": count for key, count in _tokens(above).items()}
        below = [
            c
            for c in calls
            if price.above_input_tokens is None or c.input <= price.above_input_tokens
        ]
        micro_usd = [
            *self._charges(below, price.input, price.output),
            *self._charges(above, price.above_input or 0.0, price.above_output or 0.0),
        ]
        return usage | {"usd": round(math.fsum(micro_usd) / 1e6, 6)}

    def _charges(self, calls: Sequence[Call], input_rate: float, output_rate: float) -> list[float]:
        _, all_input, cached, output = _tokens(calls).values()
        cached_rate = input_rate if self.price.cached_input is None else self.price.cached_input
        return [(all_input - cached) * input_rate, cached * cached_rate, output * output_rate]


def _tokens(calls: Sequence[Call]) -> Document:
    return {
        "requests": len(calls),
        "input_tokens": sum(call.input for call in calls),
        "cached_input_tokens": sum(call.cached for call in calls),
        "output_tokens": sum(call.output for call in calls),
    }


def tariff(
    own: dict[str, Price], stated: str | None, model: str | None, provider: str | None = None
) -> Tariff:
    """The price `stated` by a flag; else the model's in the user's `own` table, the provider's, or the model's."""
    prices = PRICES | own
    if stated:
        if not (name := _listed(stated, prices)):
            hint = suggestion(
                stated, prices, f"choose from {', '.join(prices)}, or add it with --prices"
            )
            raise InputError(f"no price is known for {stated!r}{hint}")
    else:
        name = _listed(model, own) or _PROVIDER_MODELS.get(provider or "") or _listed(model, prices)
    return (
        Tariff(name, prices[name])
        if name
        else Tariff(DEFAULT_MODEL, prices[DEFAULT_MODEL], guessed=True)
    )


def _listed(model: str | None, prices: dict[str, Price]) -> str | None:
    dated = (model or "").strip().lower()
    return next(
        (name for name in (dated, re.sub(r"-\d{4}-\d\d-\d\d$", "", dated)) if name in prices), None
    )


def read_prices(path: Path) -> dict[str, Price]:
    text = decode(read_input(path, MIB), path)
    with parsing(str(path)):
        tables = dict(_models(tomllib.loads(text)))
        if not tables:
            raise ValueError("it holds no price; write a [model-name] table with input and output")
    prices = {}
    for name, table in tables.items():
        with parsing(f"the price of {name} in {path}"):
            model, fields = (
                name.strip().lower(),
                {key.lower(): value for key, value in table.items()},
            )
            if model in prices or len(fields) < len(table):
                raise ValueError("it is given twice, as capitals make no difference")
            prices[model] = msgspec.convert(fields, Price, strict=False)
    return prices


def _models(table: dict[str, Any], name: str = "") -> Iterator[tuple[str, Document]]:
    """TOML reads an unquoted [gpt-4.1] as a table within a table, so the name is put together again."""
    if fields := {key: value for key, value in table.items() if not isinstance(value, dict)}:
        if not name:
            raise ValueError(f"{next(iter(fields))} stands outside any [model-name] table")
        yield name, fields
    for key in sorted(table.keys() - fields.keys()):
        yield from _models(table[key], f"{name}.{key}" if name else key)
