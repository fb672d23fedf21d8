"""Runs filters, tests and lookups."""
import collections.abc
import importlib.util
import os

from ansible.parsing.dataloader import DataLoader
from ansible.plugins import loader
from ansible.template import Templar, trust_as_template

from .variables import Variables, files
from .wire import Line, Message, unwrap, wrap

CALLS = {
    "filter": "_drover_args[0] | %s(*_drover_args[1:], **_drover_named)",
    "test": "_drover_args[0] is %s(*_drover_args[1:], **_drover_named)",
}


def names_in(kind: str, path: str) -> list[str]:
    spec = importlib.util.spec_from_file_location(f"ansible.plugins.{kind}.{os.path.basename(path).removesuffix('.py')}", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    plugin = getattr(module, kind.title() + "Module", None)
    return list(getattr(plugin(), kind + "s")()) if plugin else []


def answer(drover: Line, request: Message) -> object:
    """Calls a plugin or, without arguments, says whether there is one. Given a file, it lists those in it."""
    if "path" in request:
        return names_in(request["kind"], request["path"])
    kind, name = request["kind"], request["name"]
    plugins = getattr(loader, kind + "_loader")
    if "args" not in request:
        return plugins.get(name) is not None
    args, named = unwrap(request["args"]), unwrap(request["named"])
    if kind == "lookup":
        variables = Variables.of(drover)
        project = files(drover, variables)
        lookup = plugins.get(name, loader=project, templar=Templar(project, variables))
        found = lookup.run(args, variables=variables, **named)
        return wrap(found if isinstance(found, (list, tuple, collections.abc.Iterator)) else [found])
    wanted = getattr(plugins.get(name).j2_function, "jinja_pass_arg", None)
    templar = Templar(DataLoader(), Variables.of(drover) if getattr(wanted, "name", None) == "context" else {})
    call = trust_as_template(CALLS[kind] % name)
    return wrap(templar.evaluate_expression(call, local_variables={"_drover_args": args, "_drover_named": named}))
