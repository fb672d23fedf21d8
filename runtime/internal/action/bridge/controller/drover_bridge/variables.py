"""Shows drover's variables to plugins and to Ansible's templating.

drover evaluates each one, when it is first read. What it sends has no mark of trust,
so Ansible never takes it for a template.
"""
import base64
import collections.abc
import datetime
import functools
from typing import Any, Iterator

from ansible._internal._templating import _jinja_bits, _lazy_containers, _transform
from ansible._internal._templating._jinja_common import UndefinedMarker
from ansible._internal._templating._utils import Omit, TemplateContext
from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader

from .wire import Line, Message, Pending, Undefined


class View(collections.abc.Mapping):
    """The task's variables, or a mapping among them that is too large to send, such as hostvars."""

    def __init__(self, drover: Line, path: tuple[str, ...] = ()) -> None:
        self._drover, self._path = drover, path
        self._answers: dict[str, list[tuple[Message, Message]]] = {}

    def _answer(self, name: str, overrides: Message) -> Message:
        answers = self._answers.setdefault(name, [])
        for then, answer in answers:
            if all(then.get(read, Omit) == overrides.get(read, Omit) for read in answer.get("reads", (*then, *overrides))):
                return answer
        answer = self._drover.ask("variable", path=(*self._path, name), overrides=overrides)
        if answer.get("view"):
            answer["value"] = View(self._drover, (*self._path, name))
        answers.append((overrides, answer))
        return answer

    def _fetch(self, name: str, overrides: Message) -> Any:
        answer = self._answer(name, overrides)
        if "absent" in answer:
            raise KeyError(name)
        if "undefined" in answer:
            raise Undefined(answer["undefined"])
        return answer.get("value", Omit)

    @functools.cached_property
    def _names(self) -> dict[str, None]:
        return dict.fromkeys(self._drover.ask("names", path=self._path))

    def __getitem__(self, name: object) -> Any:
        if not isinstance(name, str):
            raise KeyError(name)
        pending = Pending(lambda _: self._fetch(name, {}))
        if context := TemplateContext.current(optional=True):
            if "absent" in self._answer(name, {}):
                raise KeyError(name)
            return context.templar.template(pending)
        return _settled(pending)

    def __contains__(self, name: object) -> bool:
        # hostvars has a localhost that it does not list.
        return name in self._names or self._path == ("hostvars",) and isinstance(name, str) and "absent" not in self._answer(name, {})

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __deepcopy__(self, memo: object) -> "View":
        return self


class Variables(dict):
    """task_vars. It stores a Pending for each of drover's variables, and gives its value."""

    @classmethod
    def of(cls, drover: Line) -> "Variables":
        view = View(drover)
        return cls((name, Pending(functools.partial(view._fetch, name))) for name in view)

    def __getitem__(self, name: str) -> Any:
        return _settled(super().__getitem__(name), self)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default

    def pop(self, name: str, *default: Any) -> Any:
        return _settled(super().pop(name, *default), self)

    def setdefault(self, name: str, default: Any = None) -> Any:
        return _settled(super().setdefault(name, default), self)

    def items(self) -> Any:
        return collections.abc.ItemsView(self)

    def values(self) -> Any:
        return collections.abc.ValuesView(self)

    def copy(self) -> "Variables":
        return Variables(dict.items(self))

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> "Variables":
        return self.copy()

    def __or__(self, other: dict[str, Any]) -> "Variables":
        return Variables(super().__or__(other))


def overrides(variables: collections.abc.Mapping[str, Any]) -> Message:
    """Returns the variables that a plugin has set, which drover's own may be made from."""
    if isinstance(variables, collections.ChainMap):
        return {name: v for layer in reversed(variables.maps) for name, v in overrides(layer).items()}
    stored = dict.items(variables) if isinstance(variables, dict) else ()
    return {name: v for name, v in stored if type(v) is not Pending and _travels(v)}


def _travels(v: Any) -> bool:
    if isinstance(v, dict):
        return type(v) is not Variables and all(map(_travels, dict.values(v)))
    if isinstance(v, (list, tuple)):
        return all(map(_travels, v))
    return v is None or isinstance(v, (str, int, float, datetime.date))


def _settled(v: Any, among: dict[str, Any] | None = None) -> Any:
    """As in Ansible, a variable that cannot be evaluated is a fault only once it is used."""
    try:
        return v.resolve(overrides(among or {})) if type(v) is Pending else v
    except AnsibleError:
        return v


def _in_template(pending: Pending) -> Any:
    try:
        return pending.resolve(overrides(TemplateContext.current().templar.available_variables))
    except Undefined as error:
        return UndefinedMarker(str(error))


def _plain(variables: collections.abc.Mapping[str, Any]) -> collections.abc.Mapping[str, Any]:
    return dict(dict.items(variables)) if type(variables) is Variables else variables


# Ansible's templating knows values by their exact types, and has no public way to learn another.
_transform._type_transform_mapping.update({Pending: _in_template, Variables: _plain})
_lazy_containers.register_known_types(View)
_jinja_bits._FINALIZE_FAST_PATH_EXACT_MAPPING_TYPES |= {View}
_layers = _jinja_bits._flatten_and_lazify_vars
_jinja_bits._flatten_and_lazify_vars = lambda variables: _layers(_plain(variables))


class Vault:
    """Has drover decrypt, so that no password comes here."""

    secrets = True

    def __init__(self, drover: Line) -> None:
        self._drover = drover

    def decrypt(self, data: bytes | str) -> bytes:
        return base64.b64decode(self._drover.ask("decrypt", text=data))


def files(drover: Line, variables: Variables) -> DataLoader:
    """Returns a loader of the project's files."""
    loader = DataLoader()
    loader.set_basedir(variables.get("playbook_dir", "."))
    loader._vault = Vault(drover)
    return loader
