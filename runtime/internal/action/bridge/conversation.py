# The start of callbacks.py and of varsplugins.py. Requests come on descriptor 3 and
# replies go on 4, a line of JSON each, so standard output is left to the plugins.
#
# The first line says where plugins are. Each later one is a request, which gets
# {"value"} or {"error"}. Before that it may get {"need"}, which drover answers likewise.
import sys
sys.path = [entry for entry in sys.path if entry]
import collections.abc, datetime, json, os, typing

requests, replies = os.fdopen(3), os.fdopen(4, "w")
os.set_inheritable(3, False)
os.set_inheritable(4, False)

import yaml
from ansible.parsing.vault import EncryptedString, VaultHelper
from ansible.plugins import loader
from ansible.template import is_trusted_as_template, trust_as_template
from ansible.utils.display import Display

Message = dict[str, typing.Any]
display = Display()  # older plugins import it from __main__
paths = json.loads(requests.readline())
loader.init_plugin_loader(paths["collections"])
plugin_loader = getattr(loader, paths["kind"] + "_loader")
for folder in paths["folders"]:
    plugin_loader.add_directory(folder)


def send(**message: object) -> None:
    print(json.dumps(message), file=replies, flush=True)


def need(what: str, **details: object) -> typing.Any:
    send(need=what, **details)
    answer = json.loads(requests.readline())
    if "error" in answer:
        raise RuntimeError(answer["error"])
    return answer["value"]


def revive(v: typing.Any) -> typing.Any:
    """Undoes asWritten, in written.go."""
    if isinstance(v, list):
        return [revive(item) for item in v]
    if isinstance(v, dict) and "template" in v:
        return trust_as_template(v["template"])
    return {key: revive(item) for key, item in v["pairs"]} if isinstance(v, dict) else v


class VariablesDumper(yaml.SafeDumper):
    """Writes a file of variables, in which only text that Ansible trusts is a template."""

    def represent_data(self, v: typing.Any) -> yaml.Node:
        if isinstance(v, EncryptedString):
            return self.represent_scalar("!vault", VaultHelper.get_ciphertext(v, with_tags=False), style="|")
        if isinstance(v, str):
            inert = any(mark in v for mark in ("{{", "{%", "{#", "#jinja2:")) and not is_trusted_as_template(v)
            return self.represent_scalar("!unsafe" if inert else "tag:yaml.org,2002:str", "".join(v), style='"')
        if isinstance(v, collections.abc.Mapping):
            return yaml.MappingNode("tag:yaml.org,2002:map", [tuple(map(self.represent_data, pair)) for pair in v.items()])
        if isinstance(v, (list, tuple, set, frozenset)):
            return yaml.SequenceNode("tag:yaml.org,2002:seq", [self.represent_data(item) for item in v])
        self.alias_key = None
        # What Ansible has read is of a subclass that knows its origin.
        for plain in (bool, int, float, datetime.datetime, datetime.date, type(None)):
            if isinstance(v, plain):
                return self.yaml_representers[plain](self, v)
        raise TypeError(f"a variable cannot be of the type {type(v).__name__}")


def variables_file(variables: collections.abc.Mapping) -> str:
    return yaml.dump(variables, Dumper=VariablesDumper)


def serve(answer: typing.Callable[[Message], typing.Optional[Message]]) -> None:
    while line := requests.readline():
        try:
            send(value=answer(json.loads(line)))
        except Exception as error:
            send(error=str(error) or type(error).__name__)


