"""What a run cost, in all and in any of its cycles."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.ingest.runs.cycles import RunCycle
from cyclotron_catalog.ingest.runs.events import CycleAttempt
from cyclotron_catalog.ingest.runs.prices import ModelCall, Tariff

Spender = RunCycle | CycleAttempt
"""Whatever made calls: a cycle, or the events outside any."""


class Billing(NamedTuple):
    """The tariff of each of a run's two models. The fields are named as in the fixture."""

    decision_model: Tariff
    optimizer: Tariff

    def usage(self, spenders: Sequence[Spender]) -> Document:
        """The fixture's block of requests, tokens and dollars."""
        usage = {role: tariff.usage(calls) for role, tariff, calls in self._roles(spenders)}
        return usage | {"usd": round(sum(part["usd"] for part in usage.values()), 6)}

    def cost(self, spenders: Sequence[Spender], warn: Callable[[str], None]) -> Document:
        """The block `cost` of recording.json. Seeded answers are billed as if they were bought."""
        usage = self.usage(spenders)
        cost = {
            "usd_total": usage["usd"],
            "decision_model_usd": usage["decision_model"]["usd"],
            "optimizer_usd": usage["optimizer"]["usd"],
            "decision_requests": usage["decision_model"]["requests"],
            "optimizer_requests": usage["optimizer"]["requests"],
            "price_basis": self._basis(spenders),
        }
        doubts = self._doubts(spenders)
        if seeded := sum(call.seeded for s in spenders for call in s.decision_calls):
            paid = [call for s in spenders for call in s.decision_calls if not call.seeded]
            spent = round(self.decision_model.usage(paid)["usd"] + cost["optimizer_usd"], 6)
            cost |= {"usd_spent": spent, "seeded_requests": seeded}
            doubts.append(
                f"{seeded} answers from an earlier run's cache are priced as if bought "
                f"(the run itself spent ${spent:.4f})"
            )
        if doubts:
            reasons = " and ".join(doubts)
            cost["price_basis"] = f"An estimate, as {reasons}. {cost['price_basis']}"
            cost["estimated"] = True
            guessed = any(tariff.guessed and calls for _, tariff, calls in self._roles(spenders))
            remedy = " (`prices=FILE` adds prices)" if guessed else ""
            warn(f"the cost is an estimate: {reasons}{remedy}")
        return cost

    def _roles(self, spenders: Sequence[Spender]) -> list[tuple[str, Tariff, list[ModelCall]]]:
        decision_calls = [call for spender in spenders for call in spender.decision_calls]
        optimizer_calls = [call for spender in spenders for call in spender.optimizer_calls]
        return list(zip(self._fields, self, [decision_calls, optimizer_calls], strict=True))

    def _basis(self, spenders: Sequence[Spender]) -> str:
        parts = []
        for role, tariff, calls in self._roles(spenders):
            part = f"the {role.replace('_', ' ')} as {tariff.model}"
            if unreported := sum(not call.reported for call in calls):
                part += f" ({unreported} calls gave no usage)"
            parts.append(part)
        return f"Recorded tokens at list prices: {' and '.join(parts)}."

    def _doubts(self, spenders: Sequence[Spender]) -> list[str]:
        doubts = []
        for role, tariff, calls in self._roles(spenders):
            name = role.replace("_", " ")
            is_paid = tariff.price.input or tariff.price.output
            if calls and tariff.guessed:
                doubts.append(f"the {name}'s own price is unknown")
            elif calls and is_paid and not any(call.reported for call in calls):
                doubts.append(f"no call of the {name} reported its tokens")
        return doubts
