import sqlite3
from contextlib import closing

from support import files_under


def test_a_deployment_name_in_a_reviewers_rationale_never_reaches_the_site(empty):
    run = empty.write_run(count=70, protocol={"decision_provider": "foundry", "decision_model": "acme-prod-7"})
    with closing(sqlite3.connect(run.run_dir / "all" / "runtime.sqlite3")) as db, db:
        db.execute("UPDATE runtime_events SET payload = replace(payload, 'Synthetic:', 'acme-prod-7 in /home/x/y:')")
    empty.add("a", run)
    empty.api.publish("a")
    empty.api.export_published(empty.folder / "site")
    exported = b"".join(files_under(empty.folder / "site").values())
    assert b"acme" not in exported
    assert exported.count(b"microsoft-decision-1 in [local path]:") == 70


def test_an_export_names_what_a_lost_marker_keeps_it_from_removing(desk):
    site = desk.folder / "site"
    desk.api.publish("weak")
    desk.api.export_published(site)
    (site / ".cyclotron-recordings").unlink()
    desk.api.unpublish("weak")
    desk.api.export_published(site)
    assert desk.warnings[-1].endswith("unpublished: weak")
    assert (site / "weak").is_dir()
