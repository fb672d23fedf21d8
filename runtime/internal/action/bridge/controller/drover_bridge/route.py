"""Refuses the work of an action plugin that has changed where, or as whom, its task runs.

drover has chosen the host and the user before the plugin starts. The one change
that it can follow is a connection whose become is set to None.
"""
from typing import Any, Iterator

from ansible.errors import AnsibleError
from ansible.playbook.play_context import PlayContext
from ansible.playbook.task import Task
from ansible.plugins.action import ActionBase

_BECOME = ("become", "become_user", "become_method", "become_flags", "become_exe")
_LOGIN = ("connection", "remote_user", "port")
_WATCHED = {"task": (*_BECOME, *_LOGIN, "delegate_to"), "play context": (*_BECOME, *_LOGIN, "remote_addr")}


class Route:
    """The host and the user of a task, as the plugin was given them."""

    def __init__(self, connection: Any, task: Task, context: PlayContext) -> None:
        self._connection, self._become = connection, connection.become
        self._objects = {"task": task, "play context": context}
        self._given = {kind: {name: getattr(of, name) for name in _WATCHED[kind]} for kind, of in self._objects.items()}
        self._actions: list[ActionBase] = []
        self.refusal: AnsibleError | None = None  # kept, since a plugin may catch it
        self.watching = True
        init = ActionBase.__init__

        def remember(action: ActionBase, *args: Any, **named: Any) -> None:
            init(action, *args, **named)
            self._actions.append(action)

        ActionBase.__init__ = remember

    def check(self) -> None:
        """Raises an error if what is sent now would not go where the plugin means it to."""
        if self.watching and (change := next(self._changes(), None)):
            self.refuse(change)

    def refuse(self, change: str) -> None:
        self.refusal = self.refusal or AnsibleError(
            f"it changed {change}, which drover cannot follow, so the work after that was not done. "
            "Set become, become_user, remote_user or delegate_to on the task in the playbook")
        raise self.refusal

    def _changes(self) -> Iterator[str]:
        become = self._connection.become
        if become and become is not self._become:
            yield "its connection's become"
        for kind, of in self._in_use():
            is_new = of._uuid != self._objects[kind]._uuid  # and no copy, so most of its values are only defaults
            for name in ("become", "become_user", "delegate_to") if is_new else _WATCHED[kind]:
                now, given = getattr(of, name, None), self._given[kind].get(name)
                if (now or None) == (given or None) or is_new and not now:
                    continue
                if name in _BECOME and not become and not (name == "become" and now):
                    continue
                yield f"its {kind}'s {name}"

    def _in_use(self) -> Iterator[tuple[str, Any]]:
        yield "play context", self._connection._play_context
        for action in self._actions:
            if action._connection is self._connection:
                yield "task", action._task
                yield "play context", action._play_context
