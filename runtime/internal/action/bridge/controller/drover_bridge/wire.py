"""Carries messages and values between a plugin and drover."""
import abc
import collections.abc
import datetime
import json
import queue
import threading
from typing import Any, Callable, TextIO

from ansible.errors import AnsibleConnectionFailure, AnsibleError

Message = dict[str, Any]

turn = threading.Lock()  # held by the one thread that may run a plugin's code
_writing = threading.Lock()


def wrap(v: Any) -> Any:
    """JSON's keys are only text, so a dict travels as {"pairs": [[key, value], ...]}."""
    if isinstance(v, Pending):
        return wrap(v.resolve())
    if isinstance(v, collections.abc.Mapping):
        return {"pairs": [[wrap(key), wrap(item)] for key, item in v.items()]}
    if isinstance(v, (list, tuple, set, frozenset, range, collections.abc.Iterator, collections.abc.MappingView)):
        return [wrap(item) for item in v]
    if isinstance(v, (datetime.date, datetime.time)):
        return v.isoformat()
    return v.decode() if isinstance(v, bytes) else v


def unwrap(v: Any) -> Any:
    if isinstance(v, list):
        return [unwrap(item) for item in v]
    if not isinstance(v, dict):
        return v
    if "undefined" in v:
        return Pending(lambda _: _raise(Undefined(v["undefined"])))
    return {tuple(key) if isinstance(key, list) else key: unwrap(item) for key, item in v["pairs"]}


class Undefined(AnsibleError):
    """A value rests on a variable that is not defined."""


def _raise(error: Exception) -> None:
    raise error


class Pending:
    """A value that drover has yet to be asked for. One that escapes into a plain dict acts as its value."""

    def __init__(self, fetch: Callable[[Message], Any]) -> None:
        self._fetch = fetch

    def resolve(self, overrides: Message | None = None) -> Any:
        return self._fetch(overrides or {})

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.resolve(), name)

    def __deepcopy__(self, memo: object) -> "Pending":
        return self


def _forward(name: str, operation: Callable[..., Any]) -> None:
    setattr(Pending, f"__{name}__", lambda self, *args: operation(self.resolve(), *args))


for _operation in (str, repr, bool, int, float, len, iter, hash, format):
    _forward(_operation.__name__, _operation)
_forward("eq", lambda v, other: v == other)
_forward("getitem", lambda v, key: v[key])
_forward("contains", lambda v, item: item in v)


class Line(abc.ABC):
    """The way to drover for one request."""

    @abc.abstractmethod
    def exchange(self, message: Message) -> Message:
        """Sends a message, and returns drover's answer."""

    def ask(self, need: str, **details: Any) -> Any:
        answer = self.exchange({"need": need, "details": wrap(details)})
        if "error" in answer:
            raise (AnsibleConnectionFailure if answer["unreachable"] else AnsibleError)(answer["error"])
        return unwrap(answer["value"])


class Conversation(Line):
    """A request's share of the helper's own input and output."""

    def __init__(self, id: int, replies: TextIO) -> None:
        self.id, self._replies = id, replies
        self._inbox: queue.Queue[Message] = queue.Queue()
        self.cancelled = False
        self.on_cancel: Callable[[], None] = lambda: None

    def send(self, message: Message) -> None:
        text = json.dumps({"id": self.id, **message})
        with _writing:
            print(text, file=self._replies, flush=True)

    def receive(self, message: Message) -> None:
        if "cancel" in message:
            self.cancelled = True
            self.on_cancel()
        self._inbox.put(message)

    def relay(self, message: Message) -> Message:
        """Is exchange, for a thread that does not hold the turn."""
        self.send(message)
        return self._inbox.get()

    def exchange(self, message: Message) -> Message:
        turn.release()
        try:
            return self.relay(message)
        finally:
            turn.acquire()
