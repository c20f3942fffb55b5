import sqlite3
from contextlib import closing

from support import files_under


def test_a_deployment_name_in_a_reviewers_rationale_never_reaches_the_site(empty_catalog):
    run = empty_catalog.write_run(
        count=70, protocol={"decision_provider": "foundry", "decision_model": "acme-prod-7"}
    )
    with closing(sqlite3.connect(run.run_dir / "all" / "runtime.sqlite3")) as db, db:
        db.execute(
            "UPDATE runtime_events SET payload = replace(payload, 'Synthetic:', 'acme-prod-7 in /home/x/y:')"
        )
    empty_catalog.add("a", run)
    empty_catalog.api.publish("a")
    empty_catalog.api.export_published(empty_catalog.folder / "site")
    exported = b"".join(files_under(empty_catalog.folder / "site").values())
    assert b"acme" not in exported
    assert exported.count(b"microsoft-decision-1 in [local path]:") == 70


def test_an_export_names_what_a_lost_marker_keeps_it_from_removing(five_runs):
    site = five_runs.folder / "site"
    five_runs.api.publish("weak")
    five_runs.api.export_published(site)
    (site / ".cyclotron-recordings").unlink()
    five_runs.api.unpublish("weak")
    five_runs.api.export_published(site)
    assert five_runs.warnings[-1].endswith("unpublished: weak")
    assert (site / "weak").is_dir()
