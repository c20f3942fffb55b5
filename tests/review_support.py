"""What the tests of reviews share: a small collection with a queue, and files of decisions."""

import csv
import io

from trial_support import NAME, add_rows, work

LONG_TEXT = "publish 0.55 " + "word " * 60 + "END"


def add_newsroom(workspace):
    """Two verdicts, one story that the worker labels, and four in the queue. Needs `plug_ins`."""
    rows = [
        {"id": "old-1", "title": "publish 0.9", "decision": "publish"},
        {"id": "old-2", "title": "reject 0.9", "decision": "reject"},
        {"id": "sure", "title": "reject 0.95"},
        {"id": "007", "title": "publish 0.7 <b>bold</b>"},
        {"id": "-dash", "title": "reject 0.51", "text": "=SUM(A1)\nsecond line"},
        {"id": "long", "text": LONG_TEXT},
        {"id": "blank"},
    ]
    add_rows(workspace, rows, none_label="skip")
    work(workspace, "engine=echo,floor=0.8")
    return workspace


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def csv_text(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def review(workspace, content, **options):
    return workspace.api.trials.review(NAME, workspace.write("review.csv", content), **options)


def add_csv(workspace, content, **options):
    file = workspace.write("added.csv", content)
    return workspace.api.trials.add_collection(file, name=NAME, **options)


def queued(workspace):
    return [row["id"] for row in workspace.api.trials.queue(NAME).rows]
