"""Running real commands in forked processes that are killed, run out of disk, or are not root.

A launcher imports the whole program once and forks for each command, so a command costs
milliseconds. The faults come from an audit hook in the forked process: the program itself has no
hooks for tests.
"""

import errno
import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import traceback
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

NOBODY = 65534
_CHANGES = {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.chmod", "fsync", "transaction"}
_NEED_SPACE = {"open", "os.mkdir", "os.rename", "fsync"}


class Outcome(NamedTuple):
    code: int
    stdout: str
    stderr: str
    steps: int
    """How many points there were at which the fault could strike."""
    read: list[str]
    """The files of the catalog that were opened for reading."""


@contextmanager
def launching():
    """Give `launch(workspace, *args, **faults)`, which runs a command and returns its `Outcome`.

    The faults are `kill_at` and `full_at` (a step), `size_limit`, `unprivileged` and `env`.
    """
    with subprocess.Popen(
        [sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:

        def run(workspace, *args, **faults):
            argv = [*map(str, args), "--catalog", str(workspace.path)]
            print(json.dumps({"argv": argv, **faults}), file=server.stdin, flush=True)
            outcome = Outcome(*json.loads(server.stdout.readline()))
            assert "Traceback" not in outcome.stderr, outcome.stderr
            return outcome

        yield run


def _serve(scratch):
    _load_everything(scratch)

    for line in sys.stdin:
        pipes = [os.pipe() for _ in ("stdout", "stderr", "trace")]
        if not (child := os.fork()):
            try:
                os._exit(_command(*(end for _, end in pipes), **json.loads(line)))
            except BaseException:
                traceback.print_exc()
                os._exit(70)
        texts = []
        for start, end in pipes:
            os.close(end)
            with open(start, encoding="utf-8") as pipe:
                texts.append(pipe.read())
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        stdout, stderr, trace = texts
        lines = trace.splitlines()
        read = [line for line in lines if line]
        print(json.dumps([code, stdout, stderr, lines.count(""), read]), flush=True)


def _load_everything(scratch):
    """Run the commands once. Another user may be unable to load anything from this checkout."""
    import contextlib
    import difflib  # noqa: F401
    import io

    import cyclotron_catalog
    from cyclotron_catalog.cli import cli
    from cyclotron_catalog.ingest.synthetic import write_run

    scratch.chmod(0o755)
    shutil.copytree(Path(__file__).parents[1] / "migrations", scratch / "_migrations")
    subprocess.run(["chmod", "-R", "a+rX", scratch], check=True)
    cyclotron_catalog.__file__ = str(scratch / "__init__.py")  # where a wheel has its migrations
    run = write_run(scratch, count=70)
    corpus = f"--corpus {run.corpus} --corpus-manifest {run.corpus_manifest}"
    add = f"add {run.run_dir} {corpus} --title t --summary s"
    commands = [
        f"{add} --notice n --id a",
        f"{add} --id b",
        "publish a",
        "upgrade a",
        "list",
        "compare a b",
        "edit b --title u",
        "rename b c",
        "check",
    ]
    with contextlib.redirect_stdout(io.StringIO()):
        for command in [*commands, "sql VALUES(1)", f"export-published --to {scratch}/site"]:
            cli([*command.split(), "--catalog", f"{scratch}/catalog"], standalone_mode=False)


def _command(
    stdout,
    stderr,
    trace,
    argv,
    kill_at=None,
    full_at=None,
    size_limit=None,
    unprivileged=False,
    env=(),
):
    from cyclotron_catalog.cli import cli

    os.dup2(stdout, 1)
    os.dup2(stderr, 2)
    os.environ.update(env)
    sys.dont_write_bytecode = True
    if size_limit is not None:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size_limit, size_limit))
    if unprivileged and os.getuid() == 0:
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    _watch(trace, argv[-1], kill_at, full_at)
    try:
        cli(argv)
    except SystemExit as done:
        sys.stdout.flush()
        return done.code


def _watch(trace, catalog, kill_at, full_at):
    """Trace an empty line for each step that changes the disk, and each file of `catalog` read.

    From step `full_at` on, every step that needs space fails.
    """
    count = 0
    fsync = os.fsync
    connect = sqlite3.connect

    def hook(event, args):
        nonlocal count
        writes = event in _CHANGES or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR))
        if event == "open" and not writes and str(args[0]).startswith(catalog):
            os.write(trace, f"{args[0]}\n".encode())
        if writes and (full_at is None or event in _NEED_SPACE):
            count += 1
            os.write(trace, b"\n")
            if count == kill_at:
                os.kill(os.getpid(), signal.SIGKILL)
            if full_at and count >= full_at:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def traced(*args, **options):
        db = connect(*args, **options)
        db.set_trace_callback(
            lambda sql: sql in ("BEGIN IMMEDIATE", "COMMIT") and sys.audit("transaction")
        )
        return db

    def audited_fsync(descriptor):
        sys.audit("fsync")
        fsync(descriptor)

    os.fsync = audited_fsync
    sqlite3.connect = traced
    sys.addaudithook(hook)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        _serve(Path(folder))
