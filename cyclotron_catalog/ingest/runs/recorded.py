"""From a run directory to a draft recording."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from cyclotron_catalog.domain import privacy
from cyclotron_catalog.domain.benchmark import benchmark, run_inputs
from cyclotron_catalog.domain.encoding import sha256
from cyclotron_catalog.domain.names import LABELS, Document
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest import scores
from cyclotron_catalog.ingest.draft import draft_files, review
from cyclotron_catalog.ingest.runs import playback, run
from cyclotron_catalog.ingest.runs.corpus import Manifest, Story, read_corpus
from cyclotron_catalog.ingest.runs.events import EventLog, read_events
from cyclotron_catalog.ingest.runs.playback import Role, Step
from cyclotron_catalog.ingest.runs.prices import read_prices, tariff
from cyclotron_catalog.ingest.text import read_document

_CURATED_RUBRIC_SHA256 = "370915c6b5519154c605dbb5988cf4da74b12ebed6ba42692167472d654230a0"
_ENGINES_WORDS = ("calibration", "simulated_reviewer_rationale", "partition", "events")
"""The fields of a cycle in which the engine may have written a path or its deployment's name."""


class RunRequest(NamedTuple):
    """The flags of `add`, with absolute paths."""

    run_dir: Path
    corpus_manifest: Path
    corpus: Path
    mode: str | None
    cycles: int | None
    window_size: int
    decision_model_price: str | None
    optimizer_price: str | None
    prices: Path | None
    engine_commit: str | None
    replicate_of: str | None


def run_files(
    described: Document, request: RunRequest, warn: Callable[[str], None]
) -> dict[str, bytes]:
    """`described` holds the id, title, summary, notices and tags. The small files are checked before the large."""
    protocol = run.read_protocol(request.run_dir)
    _require_no_secret(described, protocol)
    manifest = read_document(request.corpus_manifest, Manifest)
    stories = _corpus(request, manifest, protocol)
    own_prices = read_prices(request.prices) if request.prices else {}
    decision = tariff(
        own_prices, request.decision_model_price, protocol.model, protocol.decision_provider
    )
    optimizer = tariff(own_prices, request.optimizer_price, protocol.optimizer_model)
    if own_prices and not {decision.model, optimizer.model} & own_prices.keys():
        warn(f"no price in {request.prices} was used; it has {', '.join(own_prices)}")
    decision, optimizer = (billed.without(protocol.secrets) for billed in (decision, optimizer))
    mode = run.choose_mode(request.run_dir, request.mode)
    if request.mode is None and len(found := run.modes(request.run_dir)) > 1:
        warn(f"the run has the modes {', '.join(found)}; taking {mode} (--mode picks another)")

    with ThreadPoolExecutor(1) as background:  # each waits on the disk while the other parses
        reading = background.submit(run.read_results, request.run_dir / mode)
        log = read_events(request.run_dir / mode / "runtime.sqlite3")
        results = reading.result()
    steps = [_step(cycle, log, stories) for cycle in _cut(results, request, warn)]
    roles = {
        "decision_model": Role(
            decision, [c for c in log.decision_calls if (c.cycle or 0) <= len(steps)]
        ),
        "optimizer": Role(
            optimizer, [c for c in log.optimizer_calls if (c.cycle or 0) <= len(steps)]
        ),
    }
    policy = privacy.redact(results.feedback_policy or {}, protocol.secrets)
    scenario = playback.scenario(steps, log, roles, policy, request.window_size)
    for cycle in scenario["cycles"]:
        cycle |= privacy.redact(
            {field: cycle[field] for field in _ENGINES_WORDS if field in cycle}, protocol.secrets
        )
    if untitled := sum(not step.story.title for step in steps):
        warn(
            f"{untitled} of the stories have no `title` in {request.corpus}, so the site shows none for them"
        )

    reviewed = sum(step.result.human_label is not None for step in steps)
    policy_name = policy.get("mode") or (protocol.modes[0] if len(protocol.modes) == 1 else mode)
    setup = _setup(protocol, manifest, request, len(stories)) | {
        "review": review(policy_name, reviewed, len(steps))
    }
    cost = _cost(roles, scenario["usage_total"], warn)
    commit = request.engine_commit or protocol.engine_commit
    if not commit:
        warn(
            "the engine commit is unknown: protocol.json has none, and --engine-commit was not given"
        )
    if not manifest.file_sha256:
        warn(
            f"{request.corpus_manifest} has no operational_sha256, so there is no benchmark until `upgrade` finds it"
        )
    first_rubric = min((cycle for cycle in log.rubric_cycles if cycle <= len(steps)), default=None)
    document = described | {
        "setup": setup,
        "results": scores.results(scenario["windows"], request.window_size)
        | {"first_rubric_cycle": first_rubric},
        "benchmark": benchmark(setup["corpus"]["id"], run_inputs(setup, len(steps))),
        "cost": cost,
        "engine": {"commit": commit},
        "source": {"run_dir": str(request.run_dir), "replicate_of": request.replicate_of},
    }
    header = _fixture_header(manifest, setup, roles, cost) | {"task_hash": results.protocol.task}
    if request.cycles is not None:
        header["cycle_cut"] = {"cycles": len(steps), "recorded_cycles": len(results.cycles)}
    return draft_files(document, privacy.redact(header, {}) | {"scenarios": {"run": scenario}})


def _require_no_secret(described: Document, protocol: run.Protocol) -> None:
    """The name is stored nowhere, so an export could not know to hide it."""
    for field, value in described.items():
        if privacy.mentions(
            value if isinstance(value, str) else "\n".join(value), protocol.secrets
        ):
            raise InputError(
                f"the {field} holds the name of the private deployment; write {protocol.model} instead"
            )


def _corpus(request: RunRequest, manifest: Manifest, protocol: run.Protocol) -> dict[str, Story]:
    of_run = (
        None
        if protocol.operational_sha256 == manifest.item_set_sha256
        else protocol.operational_sha256
    )
    if of_run and manifest.file_sha256 and of_run != manifest.file_sha256:
        raise InputError(
            f"the run used another corpus: its protocol.json has the hash {of_run[:12]}, "
            f"and {request.corpus_manifest} has {manifest.file_sha256[:12]}"
        )
    stories = read_corpus(request.corpus, {"the manifest": manifest.file_sha256, "the run": of_run})
    if manifest.actual_count not in (None, len(stories)):
        raise InputError(
            f"the corpus has {len(stories)} stories, but its manifest says {manifest.actual_count}"
        )
    return stories


def _cut(
    results: run.Results, request: RunRequest, warn: Callable[[str], None]
) -> list[run.ResultCycle]:
    recorded, planned, cut = (
        len(results.cycles),
        results.disclosure.operational_items,
        request.cycles,
    )
    if cut is None:
        if planned and recorded < planned:
            warn(f"the run stopped early: it holds {recorded} of the {planned} cycles planned")
    elif not 1 <= cut <= recorded:
        raise InputError(f"--cycles {cut} is outside the run's {recorded} cycles")
    elif request.window_size > 0 and cut % request.window_size:
        raise InputError(
            f"--cycles {cut} is not a multiple of the window size, {request.window_size}"
        )
    return results.cycles[:cut]


def _step(cycle: run.ResultCycle, log: EventLog, stories: dict[str, Story]) -> Step:
    prediction, story = log.predictions.get(cycle.cycle_number), stories.get(str(cycle.item_id))
    if prediction is None:
        problem = "has no prediction in the event log"
    elif (str(prediction.cycle_item_id), prediction.label) != (
        str(cycle.item_id),
        cycle.predicted_label,
    ):
        problem = "has one story or label in results.json and another in the event log"
    elif story is None:
        problem = f"decided the story {cycle.item_id!r}, which is not in the corpus"
    elif cycle.human_label not in (None, story.gold):
        problem = f"revealed {cycle.human_label!r} for {cycle.item_id}, but the corpus says {story.gold!r}"
    elif not {story.gold, prediction.label} <= set(LABELS):
        problem = f"has a label other than {' or '.join(LABELS)} (`import` takes any labels)"
    elif not (
        0 <= prediction.confidence <= 1
        and _are_probabilities(prediction.probabilities)
        and _are_probabilities(prediction.decision_model_probabilities or prediction.probabilities)
    ):
        problem = "lacks a probability from 0 to 1 for each label"
    else:
        return Step(cycle, prediction, story)
    raise InputError(f"cycle {cycle.cycle_number} {problem}")


def _are_probabilities(values: dict[str, int | float]) -> bool:
    return all(0 <= values.get(label, -1) <= 1 for label in LABELS)


def model_detail(name: str | None, provider: str | None, revision: str | None) -> Document:
    hosting = "local" if provider == "kev" else "hosted"
    return {"name": name, "revision": revision, "provider": provider, "hosting": hosting}


def _setup(
    protocol: run.Protocol, manifest: Manifest, request: RunRequest, stories: int
) -> Document:
    rubric, trigger = protocol.baseline_rubric or "", protocol.rubric_trigger or run.Trigger()
    kind = (
        "curated"
        if sha256(rubric.encode()) == _CURATED_RUBRIC_SHA256
        else "custom"
        if rubric.strip()
        else "blank"
    )
    optional = ("optimize_every", "retrain_every", "item_fields", "rubric_gate")
    parameters = {
        "rubric_changes_every": trigger.every,
        "rubric_trigger_basis": trigger.basis,
        "max_rubric_optimizations": trigger.max_attempts,
        "selection_policy": protocol.selection_policy,
        "idea_screening": protocol.idea_screening
        if (protocol.idea_screening or {}).get("enabled")
        else None,
    } | {name: getattr(protocol, name) for name in optional if getattr(protocol, name) is not None}
    setup = {
        "decision_model": protocol.model,
        "decision_provider": protocol.decision_provider,
        "decision_model_detail": model_detail(
            protocol.model, protocol.decision_provider, run.read_revision(request.run_dir)
        ),
        "optimizer_model": protocol.optimizer_model,
        "objective": (protocol.selection_policy or {}).get("primary") or "unspecified",
        "parameters": parameters,
        "starting_rubric": kind,
        "window_size": request.window_size,
    } | ({} if kind == "blank" else {"starting_rubric_text": rubric})
    corpus = {
        "id": manifest.corpus or manifest.dataset,
        "stories": stories,
        "sha256": manifest.file_sha256,
        "label_provenance": manifest.label_provenance
        or (_disclosure(manifest) if manifest.label_disclosure else None),
    }
    return {"corpus": corpus} | (
        privacy.redact(setup, protocol.secrets) if protocol.secrets else setup
    )


def _disclosure(manifest: Manifest) -> str:
    stated = (manifest.label_disclosure or "labels of unstated origin").replace("_", " ")
    return f"Stories from {manifest.dataset}, with {stated}."


def _cost(roles: dict[str, Role], usage: Document, warn: Callable[[str], None]) -> Document:
    parts, doubts = [], []
    for name, (billed, calls) in roles.items():
        role, unreported = name.replace("_", " "), sum(not call.reported for call in calls)
        parts.append(
            f"the {role} as {billed.model}"
            + (f" ({unreported} calls gave no usage)" if unreported else "")
        )
        if calls and billed.guessed:
            doubts.append(f"the {role}'s own price is unknown")
        elif calls and unreported == len(calls) and (billed.price.input or billed.price.output):
            doubts.append(f"no call of the {role} reported its tokens")
    basis = f"Recorded tokens at list prices: {' and '.join(parts)}."
    if doubts:
        basis = f"An estimate, as {' and '.join(doubts)}. {basis}"
        warn(f"the cost is an estimate: {' and '.join(doubts)} (--prices FILE adds prices)")
    return {
        "usd_total": usage["usd"],
        "decision_model_usd": usage["decision_model"]["usd"],
        "optimizer_usd": usage["optimizer"]["usd"],
        "decision_requests": usage["decision_model"]["requests"],
        "optimizer_requests": usage["optimizer"]["requests"],
        "price_basis": basis,
    } | ({"estimated": True} if doubts else {})


def _fixture_header(
    manifest: Manifest, setup: Document, roles: dict[str, Role], cost: Document
) -> Document:
    return {
        "schema_version": 2,
        "title": f"A recorded run on {setup['corpus']['id']}",
        "disclosure": _disclosure(manifest),
        "rubric_summary": f"The run started from a {setup['starting_rubric']} rubric.",
        "attribution": {
            "dataset": manifest.dataset,
            "revision": manifest.dataset_revision,
            "license": manifest.license,
            "license_url": manifest.license_url,
            "corpus_sha256": manifest.item_set_sha256 or manifest.operational_sha256,
            "price_basis": {"basis": cost["price_basis"]}
            | {name: r.tariff.described() for name, r in roles.items()},
        },
        "window_size": setup["window_size"],
    } | ({"label_provenance": manifest.label_provenance} if manifest.label_provenance else {})
