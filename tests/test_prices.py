"""What a run cost. Each expected figure is worked out from the list prices."""

import pytest
from support import edit_json
from tampering import edit_events

from cyclotron_catalog import InputError

USAGE = {
    "prompt_tokens": 100_000,
    "completion_tokens": 10_000,
    "prompt_tokens_details": {"cached_tokens": 40_000},
}


@pytest.fixture
def cost(empty_catalog, short_run):
    """The cost of a run with one call of each role."""

    def of(protocol=(), usage=USAGE, prices=None, **flags):
        def one_call_each(events):
            events[:] = [event for event in events if not event["kind"].endswith("-response")]
            events += [{"kind": "decision-response", "cycle_number": 1, "usage": usage}]
            events += [{"kind": "optimizer-response", "usage": usage}]

        edit_events(short_run, one_call_each)
        edit_json(short_run.run_dir / "protocol.json", lambda document: document.update(protocol))
        file = None if prices is None else empty_catalog.write("prices.toml", prices)
        return empty_catalog.add("a", short_run, window_size=10, prices=file, **flags)["cost"]

    return of


@pytest.mark.parametrize(
    ("provider", "model", "usd"),
    [
        ("jev", "anything", 0.0042),
        ("kev", "anything", 0.0),
        ("foundry", "our-deployment", 0.0042),
        ("openai", "gpt-4.1", 0.12 + 0.02 + 0.08),
        ("openai", "gpt-4.1-2025-04-14", 0.12 + 0.02 + 0.08),
        ("openai", "gpt-4.1-mini-2025-04-14", 0.024 + 0.004 + 0.016),
    ],
)
def test_a_known_model_or_provider_gets_its_own_price(cost, provider, model, usd):
    found = cost({"decision_provider": provider, "decision_model": model})
    assert found["decision_model_usd"] == pytest.approx(usd)
    assert found["usd_total"] == pytest.approx(usd + 0.006 + 0.0004 + 0.005)
    assert "estimated" not in found


@pytest.mark.parametrize(
    ("tokens", "usd"), [(272_000, 0.0232 + 0.0004 + 0.005), (273_000, 0.0466 + 0.0004 + 0.0075)]
)
def test_a_request_above_the_tier_is_billed_whole_at_the_higher_rate(cost, tokens, usd):
    assert cost(usage=USAGE | {"prompt_tokens": tokens})["optimizer_usd"] == pytest.approx(usd)


def test_a_call_outside_any_cycle_counts_in_the_total_only(empty_catalog, cost):
    assert cost()["optimizer_requests"] == 1
    assert empty_catalog.rows("SELECT usd FROM windows ORDER BY window") == [
        (0.0042,),
        (0.0,),
        (0.0,),
    ]


def test_an_unknown_model_gets_the_default_price_and_is_called_an_estimate(empty_catalog, cost):
    found = cost({"optimizer_model": "gpt-4.1-nano"})
    assert (found["optimizer_usd"], found["estimated"]) == (0.044, True)
    assert found["price_basis"].startswith("An estimate")
    assert "estimate" in empty_catalog.warnings[0]
    assert empty_catalog.api.list()[0]["cost_estimated"] is True


def test_a_run_that_reported_no_tokens_is_an_estimate_rather_than_free(cost):
    assert cost(usage=None)["estimated"] is True


def test_a_flag_overrides_the_runs_model(cost):
    assert cost(decision_model_price="gpt-4.1", optimizer_price="kev")["usd_total"] == 0.22


def test_an_unknown_name_in_a_flag_is_refused_with_the_nearest_one(cost):
    with pytest.raises(InputError, match="did you mean gpt-6-luna"):
        cost(optimizer_price="gpt6-luna")


@pytest.mark.parametrize(
    "prices",
    [
        '["mine-1.5"]\ninput = 1\noutput = 2.0\n',
        "[mine-1.5]\ninput = 1\noutput = 2\n",
        '\ufeff[Mine-1.5]\r\nInput = "1"\r\nOutput = 2 # list price\r\n',
    ],
)
def test_a_prices_file_adds_a_model(cost, prices):
    found = cost({"optimizer_model": "mine-1.5-2026-01-31"}, prices=prices)
    assert found["optimizer_usd"] == 0.12
    assert "estimated" not in found


def test_a_prices_file_that_matches_no_model_is_pointed_out(empty_catalog, cost):
    assert cost(prices="[prices.gpt-6-luna]\ninput = 1\noutput = 2")["optimizer_usd"] == 0.0114
    assert "it has prices.gpt-6-luna" in empty_catalog.warnings[0]


@pytest.mark.parametrize(
    ("prices", "message"),
    [
        ("", "no price"),
        ("input = 1", "outside any"),
        ("[m]\ninput = 1", "output"),
        ("[m]\ninput = 0,4", "line 2"),
        ("[m]\ninput = -1\noutput = 1", "input"),
        ("[m]\ninput = nan\noutput = 1", "input"),
        ("[m]\ninput = 1\noutput = 1\ncached = 1", "unknown field `cached`"),
        ("[m]\ninput = 1\noutput = 1\nabove_input = 2", "go together"),
        ("[m]\ninput = 1\noutput = 1\n[M]\ninput = 2\noutput = 2", "twice"),
        ("# café".encode("cp1252"), "UTF-8"),
    ],
)
def test_a_bad_prices_file_is_refused_with_its_fault(cost, prices, message):
    with pytest.raises(InputError, match=f"prices.toml.*{message}"):
        cost(prices=prices)
