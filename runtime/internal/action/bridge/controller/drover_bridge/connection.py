"""The connection that an action plugin is given. All that it does goes through drover's session."""
import base64
import os
from typing import Any, Callable

from ansible.playbook.play_context import PlayContext
from ansible.playbook.task import Task
from ansible.plugins.connection import ConnectionBase

from .route import Route
from .variables import Variables
from .wire import Line


class Become:
    """Stands for the task's become plugin. It leaves a command as it is, since drover changes the user."""

    def __init__(self, context: PlayContext, refuse: Callable[[str], None]) -> None:
        self._refuse = refuse
        self.name = self._load_name = context.become_method
        self._options = {"become_user": context.become_user}
        self.wanted = False  # by the next command

    def get_option(self, option: str, **_: Any) -> Any:
        return self._options[option]

    def set_option(self, option: str, value: Any) -> None:
        if value != self._options.get(option):
            self._refuse(f"its connection's {option}")

    def build_become_command(self, command: str, shell: object) -> str:
        self.wanted = True
        return command


class Scratch:
    """The shell's tmpdir. Many plugins ask for one and never use it, so it is made when it is first read."""

    def __init__(self, drover: Line) -> None:
        self._drover = drover
        self.path: str | None = None
        self.make: Callable[[], object] | None = None

    def __get__(self, shell: object, owner: type) -> str | None:
        if getattr(shell, "scratch", None) is not self:  # of a connection that the plugin has made
            return getattr(shell, "__dict__", {}).get("tmpdir")
        make, self.make = self.make, None
        if make and not self.path:
            make()
        return self.path

    def __set__(self, shell: object, path: str | None) -> None:
        if getattr(shell, "scratch", None) is not self:
            vars(shell)["tmpdir"] = path
        elif path != self.path:
            self.path = path
            self._drover.ask("scratch", remote=path or "")  # which removes it if this process is killed


class Connection(ConnectionBase):
    transport = ""
    has_pipelining = True
    cwd: bytes | None = None  # which Ansible sets for a local connection

    def __init__(self, drover: Line, task: Task, context: PlayContext, variables: Variables, options: dict[str, Any]) -> None:
        super().__init__(context)
        self.drover, self._given, self._connected = drover, options, True
        self.transport = self._load_name = context.connection
        self.become = Become(context, lambda change: self.route.refuse(change)) if context.become else None
        self.route = Route(self, task, context)
        self.has_sent = False
        self.scratch = self._shell.scratch = type(self._shell).tmpdir = Scratch(drover)
        self._shell.set_options(var_options={name: variables[name] for name in ("ansible_remote_tmp", "ansible_system_tmpdirs",
            "ansible_admin_users", "ansible_common_remote_group", "ansible_shell_allow_world_readable_temp") if name in variables})

    def get_option(self, option: str, hostvars: object = None) -> Any:
        return self._given[option]

    def set_option(self, option: str, value: Any) -> None:
        if option in ("host", "remote_addr", "port", "remote_user") and value != self._given.get(option):
            self.route.refuse(f"its connection's {option}")
        super().set_option(option, value)

    def has_option(self, option: str) -> bool:
        return option in self._given

    def _connect(self) -> "Connection":
        return self

    def exec_command(self, cmd: str, in_data: bytes | None = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
        self.route.check()
        become = bool(self.become and self.become.wanted)
        if become:
            self.become.wanted = False
        stdin = in_data.encode() if isinstance(in_data, str) else in_data or b""
        ran = self.drover.ask("exec", script=cmd, dir=self.cwd or "", become=become, stdin=base64.b64encode(stdin))
        return ran["status"], base64.b64decode(ran["stdout"]), base64.b64decode(ran["stderr"])

    def put_file(self, in_path: str, out_path: str) -> None:
        self.route.check()
        self.has_sent = True
        self.drover.ask("put", local=os.path.abspath(in_path), remote=out_path)

    def fetch_file(self, in_path: str, out_path: str) -> None:
        self.route.check()
        self.drover.ask("fetch", remote=in_path, local=os.path.abspath(out_path))

    def reset(self) -> None:
        self.drover.ask("reset")

    def close(self) -> None:
        pass
