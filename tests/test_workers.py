import os
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import pytest

from derive.errors import InputError
from derive.read.files import load
from derive.workers import CrashError, OverdueError, Workers, run_bounded


@pytest.mark.parametrize(
    ("job", "seconds", "error"),
    [(partial(os._exit, 1), 60, CrashError), (partial(time.sleep, 3600), 0.05, OverdueError)],
)
def test_a_dead_or_overdue_worker_is_replaced_and_the_warm_one_takes_over(job, seconds, error):
    with Workers(count=2) as workers:
        first, spare = workers.run(os.getpid), workers.run(os.getpid, aside=True)
        with pytest.raises(error):
            workers.run(job, seconds)
        assert workers.run(os.getpid) == spare
        assert workers.run(os.getpid, aside=True) not in (first, spare)


def test_a_job_that_raises_or_prints_costs_no_worker(tmp_path):
    with Workers(count=1) as workers:
        first = workers.run(os.getpid)
        with pytest.raises(InputError, match="no such file"):
            workers.run(partial(load, tmp_path / "missing"))
        with pytest.raises(CrashError) as crash:
            workers.run(partial(divmod, 1, 0))
        assert crash.value.cause.startswith("ZeroDivisionError")
        workers.run(partial(print, "noise", flush=True))
        assert workers.run(os.getpid) == first


def test_answers_come_in_order():
    with Workers(count=2) as workers:
        assert list(workers.map(lambda number: workers.run(partial(pow, number, 2)), range(6))) == [0, 1, 4, 9, 16, 25]


def test_leaving_stops_a_busy_worker():
    before = set(threading.enumerate())
    with Workers(count=1) as workers:
        workers.run(os.getpid)
        answers = workers.map(lambda seconds: workers.run(partial(time.sleep, seconds)), [3600, 3600])
        time.sleep(0.2)
    with pytest.raises(CrashError):
        next(answers)
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()


def test_bounded_work_gets_a_process_unless_its_own_has_a_deadline():
    nested = partial(run_bounded, os.getpid, 60)
    with Workers(count=1) as workers:
        own = workers.run(os.getpid)
        assert (workers.run(nested, 60) == own, workers.run(nested) == own) == (True, False)


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    script = Path(tmp_path, "script.py")
    script.write_text("from derive.workers import run_bounded\nprint('ran', run_bounded(int, 60))")
    assert subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout == "ran 0\n"
