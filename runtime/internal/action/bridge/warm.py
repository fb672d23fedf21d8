# The warm Python: a server, as transport/server.go describes one, that imports
# module_utils once and forks for each module.
#
# No module's code ever runs in the server itself, so nothing that a module does to its
# own process can reach the next. What it does to the machine can: the server ends as
# soon as a new Python might come out differently, and the shell starts another.
#
# A child ends as any Python does. To skip that, or to freeze the collector, would save
# some milliseconds, and lose what a module has written to a file that it left open.
#
# This needs Python 3.7. An older one fails here, and each module then gets a new Python.
from __future__ import annotations

import glob
import importlib
import os
import signal
import site
import sys
import time
from typing import BinaryIO, Callable, Iterable, TypeVar

Task = TypeVar("Task")  # launch.py's

# What the C libraries in a Python read once, as it starts or imports them.
SYSTEM_FILES = """
    /etc/ld.so.cache /etc/ld.so.preload /etc/localtime /etc/nsswitch.conf /etc/os-release
    /etc/selinux/config /usr/lib/locale /usr/lib/locale/locale-archive
    /etc/ssl/openssl.cnf /etc/pki/tls/openssl.cnf /etc/crypto-policies/back-ends/opensslcnf.config
""".split()


def stamp(path: str) -> tuple[int, ...] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ctime_ns, found.st_mtime_ns, found.st_size, found.st_dev, found.st_ino


class Origins:
    """All that this process was made from, as it was then."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.identity = self.identify()
        self.stamps: dict[str, tuple[int, ...] | None] = {}
        self.doubtful = False
        # A package that comes or goes changes one of these folders, or makes it.
        packages = [*sys.path[1:], *site.getsitepackages(), site.getusersitepackages()]
        self.add(packages)
        self.add(path for place in packages for path in glob.glob(glob.escape(place) + "/*.pth"))
        self.add([sys.executable, sys.prefix + "/pyvenv.cfg", folder + "/mark", *os.get_exec_path(), *SYSTEM_FILES])
        self.add(os.environ[name] for name in ("OPENSSL_CONF", "LOCPATH") if name in os.environ)

    def identify(self) -> tuple[object, ...]:
        found = os.lstat(self.folder)
        return os.uname(), found.st_ino, found.st_uid, found.st_mode

    def add(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path not in self.stamps:
                found = self.stamps[path] = stamp(path)
                # Where times are whole seconds, a second change may leave them as they are.
                if found and found[0] % 10**9 == 0 and abs(time.time_ns() - found[0]) < 2 * 10**9:
                    self.doubtful = True

    def add_imported(self) -> None:
        files = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
        self.add(file for file in files if file and not file.startswith(self.folder + "/"))

    def changed(self) -> bool:
        return (self.doubtful or any(stamp(path) != found for path, found in self.stamps.items())
                or self.identify() != self.identity)


def warm_up(task: Task, origins: Origins) -> None:
    """Imports what every module does. Its files come with the first task."""
    try:
        task.unpack()
        sys.path_importer_cache.clear()
        importlib.import_module("ansible.module_utils.basic")
    except BaseException:  # the task will meet it too, and report it
        origins.doubtful = True
    origins.add_imported()
    sys.stdout.flush()
    sys.stderr.flush()


def follow(shell: int) -> None:
    """Ends this process within a second of a shell that is killed without a word."""

    def look(*_: object) -> None:
        try:
            os.kill(shell, 0)
        except OSError:
            os._exit(0)

    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, 1, 1)


def redirect(descriptor: int, path: str | bytes, flags: int) -> None:
    opened = os.open(path, flags)
    os.dup2(opened, descriptor)
    os.close(opened)


def start_afresh(stdout: bytes, stderr: bytes) -> None:
    """Makes a forked child like a Python that has just started."""
    redirect(1, stdout, os.O_WRONLY)
    redirect(2, stderr, os.O_WRONLY)
    os.setpgid(0, 0)  # so that "kill 0" spares the server
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    # A shell has these ignored in what it starts in the background.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGQUIT, signal.SIG_DFL)
    sys.path_importer_cache.clear()  # it holds what each folder had


def serve(shell: int, folder: str, receive: Callable[[BinaryIO], Task]) -> Task:
    """Returns only in a forked child, with the task that it is to run."""
    os.setsid()
    follow(shell)
    origins, warm = Origins(folder), False
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb", buffering=0) as replies:
        redirect(0, os.devnull, os.O_RDONLY)
        redirect(1, os.devnull, os.O_WRONLY)
        while True:
            stdout = requests.readline().rstrip(b"\n")
            if not stdout or warm and origins.changed():
                os._exit(0)
            stderr = requests.readline().rstrip(b"\n")
            replies.write(b"ready %d\n" % os.getpid())
            task = receive(requests)
            if not warm:
                warm_up(task, origins)
                warm = True
            child = os.fork()
            if child == 0:
                start_afresh(stdout, stderr)
                return task
            del task
            _, status = os.waitpid(child, 0)
            replies.write(b"%d\n" % (-os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)))
