# Serves vars plugins. It follows conversation.py.
from ansible import constants
from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import is_encrypted


class Files(DataLoader):
    """Has drover decrypt a vaulted file, so that no vault password comes here."""

    def _get_file_contents(self, file_name: str) -> tuple[bytes, bool]:
        path = self.path_dwim(file_name)
        if os.path.isfile(path):
            with open(path, "rb") as file:
                if is_encrypted(file.read(64).split(b"\n")[0]):
                    return need("plaintext", path=path).encode(), False
        return super()._get_file_contents(file_name)


plugins: dict[str, tuple[typing.Any, Files]] = {}


def load(name: str, unasked: bool) -> Message:
    plugin = plugin_loader.get(name)
    if plugin is None:
        raise RuntimeError("it has no class VarsModule that derives from BaseVarsPlugin")
    plugins[name] = plugin, Files()
    needs_enabling = bool(getattr(plugin, "REQUIRES_ENABLED", False)) or "." in name
    try:
        stage = plugin.get_option("stage")
    except (AttributeError, KeyError):
        stage = None
    stage = stage or {"demand": "task", "start": "inventory"}[constants.RUN_VARS_PLUGINS]
    stages = ["inventory", "task"] if stage == "all" else [stage]
    return {"stages": [] if unasked and needs_enabling else stages, "needs_enabling": needs_enabling}


def entity(described: Message) -> typing.Union[Host, Group]:
    made = (Host if described["host"] else Group)(described["name"])
    made.vars = revive(described["vars"])
    for name in described["groups"]:
        Group(name).add_host(made)
    return made


def answer(request: Message) -> Message:
    if "load" in request:
        return load(request["load"], request["unasked"])
    plugin, files = plugins[request["plugin"]]
    files.set_basedir(request["path"])
    return {"vars": variables_file(plugin.get_vars(files, request["path"], [entity(e) for e in request["entities"]]))}


serve(answer)
