"""The process pool. It spreads work over the cores, and bounds it: only a process can be stopped in a slow formula.

A worker is a new interpreter. Forking is unsafe beside the threads of a server or of JAX, and `multiprocessing` would
run the caller's script again.
"""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from typing import IO, Any, Self, TypeVar, cast

from derive.errors import InputError
from derive.garbage import collecting_rarely

START_SECONDS = 60.0
MEMORY_BYTES = 2_000_000_000

# Ctrl-C is the parent's to handle.
_MAIN = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); from derive.workers import _serve; _serve()"
_HAS_DEADLINE = ContextVar("has_deadline", default=False)

Answer = TypeVar("Answer")
Item = TypeVar("Item")


class OverdueError(Exception):
    """The job ran out of time, or no worker came free for it."""


class CrashError(Exception):
    """The job raised something other than `InputError`, or its process died."""

    @property
    def cause(self) -> str:
        """The last line of the traceback."""
        return str(self).strip().rpartition("\n")[2][:200]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def limit_memory() -> None:
    """On Linux, a process that outgrows the limit then fails alone, where it might have taken the machine with it."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))


def run_bounded(job: Callable[[], Answer], seconds: float) -> Answer:
    """Run `job` in a process of its own, as `Workers.run` does. A worker that has a deadline already runs it itself."""
    if _HAS_DEADLINE.get():
        return job()
    with Workers(limit_memory, 1) as workers:
        return workers.run(job, seconds)


class Workers:
    """A few processes that have run `warm_up`. One that is overdue or dead is replaced, while the others carry on."""

    def __init__(self, warm_up: Callable[[], object] | None = None, count: int = 2) -> None:
        self._warm_up = warm_up
        self._workers = [_Worker(warm_up) for _ in range(count)]  # the oldest first
        self._busy: set[_Worker] = set()
        self._change = threading.Condition()
        self._threads = ThreadPoolExecutor(max(count, 1))

    def run(self, job: Callable[[], Answer], seconds: float | None = None, *, aside: bool = False) -> Answer:
        """What `job`, which must pickle, returns. Raises its `InputError`, `OverdueError` or `CrashError`.

        The oldest idle worker takes it, so successive jobs meet the same process and its caches. A job that is run
        `aside` takes the newest, and leaves that process free.
        """
        with self._change:
            idle = self._change.wait_for(self._idle, seconds and 2 * seconds)
            if not idle:
                raise OverdueError
            worker = idle[-1 if aside else 0]
            self._busy.add(worker)
        try:
            answer: Answer = worker.run(job, seconds)
        finally:
            self._release(worker)
        if isinstance(answer, InputError | CrashError):
            raise answer
        return answer

    def map(self, task: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
        """The answers of `task`, in order. It calls `run`, from as many threads as there are workers."""
        return self._threads.map(task, items)

    def _idle(self) -> list["_Worker"]:
        if not self._workers:
            raise CrashError("the workers were stopped")
        return [worker for worker in self._workers if worker not in self._busy]

    def _release(self, worker: "_Worker") -> None:
        with self._change:
            self._busy.remove(worker)
            if not worker.is_alive and worker in self._workers:
                self._workers.remove(worker)
                self._workers.append(_Worker(self._warm_up))
            self._change.notify()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._change:
            while self._workers:
                self._workers.pop().stop()
            self._change.notify_all()


class _Worker:
    def __init__(self, warm_up: Callable[[], object] | None) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        command = [sys.executable, "-P", "-c", _MAIN]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self._jobs, self._answers = cast(tuple[IO[bytes], IO[bytes]], (self._process.stdin, self._process.stdout))
        self._is_warm = False
        _send(self._jobs, warm_up)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, job: Callable[[], object], seconds: float | None) -> Any:
        """Its answer, or the error that it raised. If the process is overdue or dead, it is stopped."""
        try:
            if not self._is_warm:
                self._receive(START_SECONDS)
                self._is_warm = True
            _send(self._jobs, (job, seconds is not None))
            return self._receive(seconds)
        except BaseException as error:
            self.stop()
            if isinstance(error, EOFError | OSError | ValueError | pickle.UnpicklingError):
                raise CrashError("the process was killed") from error
            raise

    def _receive(self, seconds: float | None) -> Any:
        overdue = threading.Event()

        def cut_off() -> None:
            overdue.set()
            self._process.kill()

        timer = threading.Timer(threading.TIMEOUT_MAX if seconds is None else seconds, cut_off)
        timer.start()
        try:
            return pickle.load(self._answers)
        finally:
            timer.cancel()
            timer.join()
            if overdue.is_set():
                raise OverdueError

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._jobs, self._answers):
            with suppress(OSError):
                pipe.close()


def _send(pipe: IO[bytes], value: object) -> None:
    pipe.write(pickle.dumps(value))
    pipe.flush()


@collecting_rarely()
def _serve() -> None:
    """The life of a worker, which ends when its parent's end of the pipes closes."""
    with suppress(EOFError, OSError), os.fdopen(os.dup(0), "rb") as jobs, os.fdopen(os.dup(1), "wb") as answers:
        for stream in (0, 1):  # so that no job, and no program that one starts, touches the pipes
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        if warm_up := pickle.load(jobs):
            warm_up()
        _send(answers, None)
        while True:
            job, has_deadline = pickle.load(jobs)
            _HAS_DEADLINE.set(has_deadline)
            _send(answers, _answer(job))


def _answer(job: Callable[[], object]) -> object:
    try:
        return job()
    except InputError as error:
        return error
    except Exception:
        return CrashError(traceback.format_exc())
