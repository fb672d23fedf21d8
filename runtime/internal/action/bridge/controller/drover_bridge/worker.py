"""Gives each run of an action plugin a process of its own, forked from the warm helper.

Plugins are written for that: they change globals, sleep and block. It also lets a
timeout end one host's plugin and no other's.
"""
import contextlib
import json
import os
import shutil
import signal
import socket
import sys
import tempfile
import threading
import warnings
from typing import Callable, Iterable, NoReturn, TextIO

from ansible import constants

from .wire import Conversation, Line, Message, turn


class Pipe(Line):
    """One end of the socket between a worker and the helper."""

    def __init__(self, end: socket.socket) -> None:
        self._end, self._lines, self._lock = end, end.makefile("rb"), threading.Lock()

    def send(self, message: Message) -> None:
        self._end.sendall(json.dumps(message).encode() + b"\n")

    def receive(self) -> Message:
        text = self._lines.readline()
        if not text.endswith(b"\n"):
            raise ConnectionError("the other end has gone")
        return json.loads(text)

    def exchange(self, message: Message) -> Message:
        with self._lock:  # a plugin may have threads
            self.send(message)
            return self.receive()


def run(drover: Conversation, work: Callable[[Line], object], closing: Iterable[TextIO]) -> object:
    """Returns what work does in a new process. The caller holds the turn, which others get meanwhile."""
    scratch = tempfile.mkdtemp(dir=constants.DEFAULT_LOCAL_TMP)
    ours, theirs = socket.socketpair()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of threads: the others only wait, and share no lock with a worker
        pid = os.fork()
    if pid == 0:
        for inherited in (ours.detach(), *(file.fileno() for file in closing)):
            os.close(inherited)
        _work(Pipe(theirs), work, scratch)
    theirs.close()
    turn.release()
    try:
        with ours:
            return _attend(drover, Pipe(ours), pid)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        turn.acquire()


def _work(helper: Pipe, work: Callable[[Line], object], scratch: str) -> NoReturn:
    try:
        os.setpgid(0, 0)
        constants.DEFAULT_LOCAL_TMP = tempfile.tempdir = scratch
        try:
            value = work(helper)
            sys.stdout.flush()
            helper.send({"value": value})
        except BaseException as error:
            helper.send({"error": str(error) or type(error).__name__})
    finally:
        os._exit(0)


def _attend(drover: Conversation, worker: Pipe, pid: int) -> object:
    """Passes on what a worker asks, until it has ended."""

    def kill() -> None:
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)

    with contextlib.suppress(OSError):  # both set it, so that neither waits for the other
        os.setpgid(pid, pid)
    drover.on_cancel, message = kill, {}
    with contextlib.suppress(ConnectionError):
        while not drover.cancelled and "need" in (message := worker.receive()):
            answer = drover.relay(message)
            if not drover.cancelled:
                worker.send(answer)
    if drover.cancelled:
        kill()
    drover.on_cancel = lambda: None  # once it is reaped, its id may be another's
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    if "value" not in message:
        raise RuntimeError(message.get("error", f"its process ended with status {status}"))
    return message["value"]
