"""Runs an action plugin, with the task, play context and connection that Ansible would give it."""
import dataclasses
import os
import re
import types
from typing import Any, Callable

from ansible import errors
from ansible._internal._datatag._tags import Origin
from ansible.playbook.play_context import PlayContext
from ansible.playbook.task import Task
from ansible.plugins import loader
from ansible.plugins.action import ActionBase
from ansible.template import Templar, trust_as_template
from ansible.utils.display import Display

from .connection import Connection
from .variables import Variables, files, overrides
from .wire import Line, Message, unwrap, wrap


@dataclasses.dataclass(frozen=True)
class Plugin:
    name: str  # by which Ansible's loader finds it
    once: bool  # it runs on one host for all


_loaded: dict[str, Plugin] = {}


def load(path: str) -> Plugin:
    """Imports the plugin in a file. Workers that are forked later find it ready."""
    if path not in _loaded:
        _warm_up()
        names = ["ansible.legacy." + os.path.basename(path).removesuffix(".py")]
        if inside := re.search(r".*/ansible_collections/(\w+/\w+)/plugins/action(/.*)\.py$", path):
            names.insert(0, (inside[1] + inside[2]).replace("/", "."))
        name = next((name for name in names if _is_file(loader.action_loader.find_plugin(name), path)), None)
        plugin = name and loader.action_loader.get(name, class_only=True)
        if not plugin:
            raise errors.AnsibleError("ansible-core finds no class ActionModule there")
        _loaded[path] = Plugin(name, bool(plugin.BYPASS_HOST_LOOP))
    return _loaded[path]


def _is_file(found: str | None, path: str) -> bool:
    return bool(found) and os.path.samefile(found, path)


def _warm_up() -> None:
    """Does once what every worker would: it reads the shell's options and the usual plugins."""
    if not _loaded:
        loader.shell_loader.get("sh")
        loader.action_loader.get("ansible.builtin.copy", class_only=True)
        Templar().template(trust_as_template("{{ 1 | bool | default(0) is defined }}"))


def run(drover: Line, plugin: Plugin, request: Message) -> object:
    """Returns a plugin's result. It changes Ansible's classes, so the process is good for nothing else."""
    warnings: list[str] = []
    Display().verbosity = request["verbosity"]
    Display().warning = lambda msg, *_, **__: warnings.append(str(msg))
    variables = Variables.of(drover)
    task, context = _task(unwrap(request["task"]), variables), _assign(PlayContext(), unwrap(request["context"]))
    if task.no_log:
        _silence()
    task.args = _trust(task.args, set(request["literals"]))
    connection = Connection(drover, task, context, variables, unwrap(request["options"]))
    project = files(drover, variables)
    action = loader.action_loader.get(plugin.name, task=task, connection=connection, play_context=context,
                                      loader=project, templar=Templar(project, variables), shared_loader_obj=loader)
    _defer_scratch()
    _redirect_modules()
    _redirect_actions()
    try:
        result = action.run(task_vars=variables)
    except (errors.AnsibleActionFail, errors.AnsibleActionSkip) as error:
        result = {"msg": error.message, **error.result_contribution}
        if not result.get("skipped"):
            result.update(failed=True, _drover_raised=True)
    except errors.AnsibleConnectionFailure as error:
        result = {"unreachable": True, "msg": str(error)}
    finally:
        connection.route.watching = False
        if connection.scratch.path:
            action._remove_tmp_path(connection.scratch.path)
    if connection.route.refusal:
        raise connection.route.refusal
    if not isinstance(result, dict):
        raise errors.AnsibleError(f"it returned {type(result).__name__}, and not a dict")
    if warnings:
        result["warnings"] = [*result.get("warnings", ()), *warnings]
    if not isinstance(result.get("exception", ""), str):
        del result["exception"]
    return wrap({**result, "_ansible_no_log": bool(task.no_log)})


def _silence() -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)


def _trust(v: Any, literals: set[str]) -> Any:
    """Marks the text that stands in the task itself, which a plugin may then evaluate as an expression."""
    if isinstance(v, dict):
        return {key: _trust(item, literals) for key, item in v.items()}
    if isinstance(v, list):
        return [_trust(item, literals) for item in v]
    return trust_as_template(v) if isinstance(v, str) and v in literals else v


def _assign(to: Any, attributes: Message) -> Any:
    for name, v in attributes.items():
        setattr(to, name, v)
    return to


def _task(given: Message, variables: Variables) -> Task:
    Task.get_search_path = lambda _: list(variables.get("ansible_search_path", ()))
    task = Task()
    task._origin = Origin(path=os.path.abspath(given.pop("file")), line_num=given.pop("line"))
    if "role_path" in variables:
        name = variables["role_name"]
        task._role = types.SimpleNamespace(_role_path=variables["role_path"], _role_name=name, get_name=lambda *_, **__: name)
    return _assign(task, given)


def _perform(action: ActionBase, need: str, name: str, args: Message) -> Message | None:
    """Has drover run a module or an action, as the plugin's task now stands."""
    action._connection.route.check()
    environment: Message = {}
    action._compute_environment_string(environment)
    task = action._task
    result = action._connection.drover.ask(need, name=name, args=args, check=bool(task.check_mode), diff=bool(task.diff),
                                           no_log=bool(task.no_log), environment=environment, become=bool(action._connection.become))
    return result if result is None else {"invocation": {"module_args": dict(args)}, **result}


def _defer_scratch() -> None:
    own = ActionBase._early_needs_tmp_path

    def needs_it_now(self: ActionBase) -> bool:
        if own(self) and isinstance(self._connection, Connection):
            self._connection.scratch.make = self._make_tmp_path
            return False
        return own(self)

    ActionBase._early_needs_tmp_path = needs_it_now


def _redirect_modules() -> None:
    own = ActionBase._execute_module

    def execute_module(self: ActionBase, module_name: str | None = None, module_args: Message | None = None, *args: Any, **named: Any) -> Message | None:
        connection = self._connection
        if not isinstance(connection, Connection):  # the plugin has made one of its own, to somewhere else
            return own(self, module_name, module_args, *args, **named)
        if connection.has_sent and connection.scratch.path and self._is_become_unprivileged():
            self._fixup_perms2([connection.scratch.path])
        given = dict(self._task.args if module_args is None else module_args)
        if named.get("ignore_unknown_opts"):
            given["_ansible_ignore_unknown_opts"] = True
        return _perform(self, "module", module_name or self._task.action, given)

    ActionBase._execute_module = execute_module


def _redirect_actions() -> None:
    """Offers drover each task that is handed on to one of Ansible's own actions, since it has faster ones."""
    get = loader.action_loader.get

    def offering(action: ActionBase, own: Callable[..., Message]) -> Callable[..., Message]:
        def run(tmp: str | None = None, task_vars: Message | None = None) -> Message:
            result = None
            if isinstance(action._connection, Connection) and not overrides(task_vars or {}) and not overrides(action._templar.available_variables):
                result = _perform(action, "action", action.ansible_name, action._task.args)
            return own(task_vars=task_vars) if result is None else result

        return run

    def get_offering(name: str, *args: Any, **named: Any) -> Any:
        action = get(name, *args, **named)
        if isinstance(action, ActionBase) and str(action.ansible_name).startswith("ansible.builtin."):
            action.run = offering(action, action.run)
        return action

    loader.action_loader.get = get_offering
