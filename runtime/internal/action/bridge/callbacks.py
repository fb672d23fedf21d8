# Serves callbacks. It follows conversation.py. Each request is an event, of which Run
# makes the objects and calls that a callback expects.
import copy, functools, types

from ansible import context
from ansible._internal._datatag._tags import Origin
from ansible.executor.stats import AggregateStats
from ansible.executor.task_result import CallbackTaskResult
from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.parsing.dataloader import DataLoader
from ansible.playbook import Playbook
from ansible.playbook.handler import Handler
from ansible.playbook.included_file import IncludedFile
from ansible.playbook.play import Play
from ansible.playbook.play_context import PlayContext
from ansible.playbook.role import Role
from ansible.playbook.task import Task
from ansible.playbook.task_include import TaskInclude


class Inventory:
    """The run's hosts and groups. What a callback sets in them goes back to drover."""

    def __init__(self) -> None:
        self.made: dict[str, Host] = {}

    def get_host(self, name: str) -> Host:
        if name not in self.made:
            self.made[name] = Host(name)
        return self.made[name]

    @functools.cached_property
    def groups(self) -> dict[str, Group]:
        described = need("groups")
        groups = {g["name"]: Group(g["name"]) for g in described}
        for g in described:
            for child in g["children"]:
                groups[g["name"]].add_child_group(groups[child])
        for g in described:
            for name in g["hosts"]:
                groups[g["name"]].add_host(self.get_host(name))
        self.priorities = {name: group.priority for name, group in groups.items()}
        return groups

    @property
    def hosts(self) -> dict[str, Host]:
        return {host.name: host for host in self.groups["all"].get_hosts()}

    def get_groups_dict(self) -> dict[str, list[str]]:
        return {name: [host.name for host in group.get_hosts()] for name, group in self.groups.items()}

    def get_hosts(self, pattern: typing.Union[str, list[str]] = "all") -> list[Host]:
        return [self.get_host(name) for name in need("hosts", pattern=pattern if isinstance(pattern, str) else ",".join(pattern))]

    list_hosts = get_hosts


def differ(a: object, b: object) -> bool:
    """Is true also of a template and the same text made inert."""
    return variables_file({"": a}) != variables_file({"": b})


class Variables:
    """Stands for one play's variable manager."""

    def __init__(self) -> None:
        self._inventory = Inventory()
        self.given: dict[typing.Optional[str], Message] = {}  # by host
        self.sent: dict[str, Message] = {}

    def get_vars(self, play: object = None, host: typing.Optional[Host] = None, **_: object) -> Message:
        name = host and host.name
        self.given[name] = revive(need("variables", host=name))
        variables = copy.deepcopy(self.given[name])
        return {**variables, "vars": variables}

    def changes(self, play: Play) -> Message:
        """Returns what callbacks have set since the last call."""
        inventory, hosts, priorities = self._inventory, {}, {}
        for name, host in inventory.made.items():
            if host.vars and host.vars != self.sent.get(name):
                # A value that is only put back may be masked, so the real one stays.
                given, self.sent[name] = self.given.get(name, {}), copy.deepcopy(host.vars)
                hosts[name] = variables_file({key: v for key, v in host.vars.items() if key not in given or differ(given[key], v)})
        for name, group in vars(inventory).get("groups", {}).items():
            if group.vars:
                raise RuntimeError(f"one sets variables of the group {name}, and drover takes only a host's")
            if group.priority != inventory.priorities[name]:
                priorities[name] = inventory.priorities[name] = group.priority
        if play.vars:
            raise RuntimeError("one sets variables of the play, and drover takes only a host's")
        return {"hosts": hosts, "priorities": priorities}


class Shown:
    """Makes a task go by the name that drover has worked out."""

    title = ""

    def get_name(self, include_role_fqcn: bool = True) -> str:
        return self.title

    @functools.cached_property
    def resolved_action(self) -> str:
        try:
            return self._resolve_action(self.action)
        except Exception:  # only drover has it
            return self.action


class ShownTask(Shown, Task):
    pass


class ShownHandler(Shown, Handler):
    pass


class ShownInclude(Shown, TaskInclude):
    pass


def origin(file: str, line: int) -> typing.Optional[Origin]:
    return Origin(path=os.path.abspath(file), line_num=line or None) if file else None


class Run:
    def __init__(self) -> None:
        self.plugins: list[typing.Any] = []
        self.stdout = None
        self.files, self.variables, self.play = DataLoader(), Variables(), Play()
        self.steps: dict[tuple[str, str, int], Task] = {}

    def load(self, plugins: list[Message], arguments: Message) -> None:
        context._init_global_context(types.SimpleNamespace(**arguments))
        display.verbosity = arguments["verbosity"]
        for wanted in plugins:
            try:
                self.add(**wanted)
            except Exception as error:
                if wanted["stdout"]:
                    raise RuntimeError(f"{wanted['name']} does not load: {error}") from error
                display.warning(f"the run goes on without the callback {wanted['name']}: {error}")

    def add(self, name: str, unasked: bool, stdout: bool) -> None:
        kind = plugin_loader.get(name, class_only=True)
        if kind is None:
            raise RuntimeError("it has no class CallbackModule that derives from CallbackBase")
        prints = getattr(kind, "CALLBACK_TYPE", "") == "stdout"
        if unasked and (prints or getattr(kind, "CALLBACK_NEEDS_ENABLED", getattr(kind, "CALLBACK_NEEDS_WHITELIST", False))):
            return
        if prints and not stdout:
            raise RuntimeError("only stdout_callback can name it")
        plugin = kind()
        plugin.set_options()
        self.plugins.append(plugin)
        if stdout:
            self.stdout = plugin

    def call(self, method: str, *args: object, only: object = None, **named: object) -> None:
        for plugin in [only] if only else self.plugins:
            for name in (method, "v2_on_any"):
                try:
                    if not plugin.disabled and hasattr(plugin, name):
                        getattr(plugin, name)(*args, **named)
                except Exception as error:
                    display.warning(f"the callback {plugin._load_name} failed in {name}: {error!r}")

    def playbook_start(self, file: str) -> None:
        playbook = Playbook(self.files)
        playbook._file_name, playbook._basedir = file, os.path.dirname(os.path.abspath(file))
        self.call("v2_playbook_on_start", playbook)

    def play_start(self, name: str, pattern: str, strategy: str, file: str, line: int, matched: bool, again: bool) -> Message:
        if not again:  # the batches of one play have the same tasks
            self.play, self.steps = Play(), {}
        play, self.variables = self.play, Variables()
        play.name, play.hosts, play.strategy, play.check_mode = name, pattern.split(","), strategy, context.CLIARGS["check"]
        play._origin, play._loader, play._variable_manager = origin(file, line), self.files, self.variables
        self.call("set_play_context", PlayContext(play))
        self.call("v2_playbook_on_play_start", play)
        if not matched:
            self.call("v2_playbook_on_no_hosts_matched")
        return self.variables.changes(play)

    def role(self, name: str) -> typing.Optional[Role]:
        if not name:
            return None
        role = Role(self.play)
        role._role_name = name
        if name.count(".") > 1:
            role._role_collection, _, role._role_name = name.rpartition(".")
        return role

    def task(self, described: Message) -> Task:
        key = described["step"], described["file"], described["line"]
        if key not in self.steps:
            kind = ShownHandler if described["handler"] else ShownInclude if described["includes"] else ShownTask
            task = self.steps[key] = kind(role=self.role(described["role"]))
            task.action, task.tags, task.check_mode = described["action"], described["tags"], context.CLIARGS["check"]
            task._origin, task._loader, task._variable_manager = origin(described["file"], described["line"]), self.files, self.variables
        task = self.steps[key]
        task.title, task.name = described["title"], described["name"]
        return task

    def task_start(self, task: Message, host: str, first: bool, runs: bool) -> typing.Optional[Message]:
        made, target = self.task(task), self.variables._inventory.get_host(host)
        if task["handler"]:
            self.call("v2_playbook_on_notify", made, target)
        if first and task["handler"]:
            self.call("v2_playbook_on_handler_task_start", made)
        elif first:
            self.call("v2_playbook_on_task_start", made, is_conditional=False)
        if runs:
            self.call("v2_runner_on_start", target, made)
        return self.variables.changes(self.play) if first else None

    def result(self, methods: list[str], task: Message, host: str, keywords: Message, kept: Message, shown: typing.Optional[Message]) -> None:
        made, target = copy.copy(self.task(task)), self.variables._inventory.get_host(host)
        for keyword, v in keywords.items():
            setattr(made, keyword, v)
        for method in methods:
            named = {"ignore_errors": made.ignore_errors} if method == "v2_runner_on_failed" else {}
            for plugin in self.plugins:
                values = dict(shown if shown is not None and plugin is self.stdout else kept)
                # Ansible has objects for these, and drover has already shown their text.
                texts = {key: values.pop(key) for key in ("warnings", "deprecations", "exception") if key in values}
                result = CallbackTaskResult(target, made, values, {"name": made.name})
                result.result.update(texts)
                self.call(method, result, only=plugin, **named)

    def included(self, task: Message, file: str, hosts: list[str], variables: Message) -> None:
        included = IncludedFile(file, {}, variables, self.task(task))
        included._hosts = [self.variables._inventory.get_host(name) for name in hosts]
        self.call("v2_playbook_on_include", included)

    def halted(self) -> None:
        self.call("v2_playbook_on_no_hosts_remaining")

    def recap(self, hosts: dict[str, dict[str, int]], custom: Message) -> None:
        stats = AggregateStats()
        stats.custom = custom
        for host, counts in hosts.items():
            stats.processed[host] = 1
            for column, n in counts.items():
                if n:
                    getattr(stats, "dark" if column == "unreachable" else column)[host] = n
        self.call("v2_playbook_on_stats", stats)


run = Run()
serve(lambda request: getattr(run, request["event"])(**request["fields"]))
