# Serves Python filters, tests and lookups, a line of JSON for each message.
#
# A request has an id, and gets {"value"} or {"error"}. Before that it may get
# {"need"}, which asks for a variable. Evaluating one may take another request, so
# each has a thread; but plugins do not expect threads, so only one runs at a time.
import sys
sys.path = [entry for entry in sys.path if entry]
import collections.abc, contextlib, datetime, json, os, queue, threading

# Whatever a plugin prints or reads must not be taken for a message.
requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)

from ansible.parsing.dataloader import DataLoader
from ansible.plugins import loader
from ansible.template import Templar, trust_as_template

loader.init_plugin_loader(sys.argv[1:])
LOADERS = {"filter": loader.filter_loader, "test": loader.test_loader, "lookup": loader.lookup_loader}
CALLS = {
    "filter": "_drover_args[0] | %s(*_drover_args[1:], **_drover_named)",
    "test": "_drover_args[0] is %s(*_drover_args[1:], **_drover_named)",
}
turn, writing, inboxes = threading.Lock(), threading.Lock(), {}


# JSON's keys are only text, so a dict travels as {"pairs": [[key, value], ...]}.
def wrap(v):
    if isinstance(v, collections.abc.Mapping):
        return {"pairs": [[wrap(key), wrap(item)] for key, item in v.items()]}
    if isinstance(v, (list, tuple, set, frozenset)):
        return [wrap(item) for item in v]
    if isinstance(v, (datetime.date, datetime.time)):
        return v.isoformat()
    return v.decode() if isinstance(v, bytes) else v


def unwrap(v):
    if isinstance(v, dict):
        return {unwrap(key): unwrap(item) for key, item in v["pairs"]}
    return [unwrap(item) for item in v] if isinstance(v, list) else v


def send(**message):
    line = json.dumps(message)
    with writing:
        print(line, file=replies, flush=True)


class Variables(collections.abc.Mapping):
    """The task's variables, of which a plugin gets only those that it reads."""

    def __init__(self, request):
        self.id, self.names, self.known = request["id"], set(request["variables"]), {}

    def __contains__(self, name):
        return name in self.names

    def __iter__(self):
        return iter(self.names)

    def __len__(self):
        return len(self.names)

    def __getitem__(self, name):
        if name in self.names and name not in self.known:
            send(id=self.id, need=name)
            turn.release()
            answer = inboxes[self.id].get()
            turn.acquire()
            if "error" in answer:
                raise RuntimeError(answer["error"])
            self.known[name] = unwrap(answer["value"])
        return self.known[name]

    def copy(self):
        """Returns every variable that can be evaluated."""
        for name in self.names:
            with contextlib.suppress(RuntimeError):
                self[name]
        return dict(self.known)


def answer(request):
    kind, name = request["kind"], request["name"]
    for folder in request["folders"]:
        LOADERS[kind].add_directory(folder)
    if "args" not in request:
        return LOADERS[kind].get(name) is not None
    args, named = unwrap(request["args"]), unwrap(request["named"])
    variables, files = Variables(request), DataLoader()
    if kind == "lookup":
        files.set_basedir(variables.get("playbook_dir", "."))
        lookup = LOADERS[kind].get(name, loader=files, templar=Templar(files, variables))
        found = lookup.run(args, variables=variables, **named)
        return wrap(list(found) if isinstance(found, (list, tuple, collections.abc.Iterator)) else [found])
    # Jinja takes only a real dict, so a function that wants the context gets it all.
    wanted = getattr(LOADERS[kind].get(name).j2_function, "jinja_pass_arg", None)
    context = variables.copy() if getattr(wanted, "name", None) == "context" else {}
    context.update(_drover_args=args, _drover_named=named)
    return wrap(Templar(files, context).evaluate_expression(trust_as_template(CALLS[kind] % name)))


def serve(request):
    try:
        with turn:
            send(id=request["id"], value=answer(request))
    except BaseException as error:
        send(id=request["id"], error=str(error) or type(error).__name__)
    del inboxes[request["id"]]


for line in requests:
    message = json.loads(line)
    if "kind" in message:
        inboxes[message["id"]] = queue.Queue()
        threading.Thread(target=serve, args=(message,), daemon=True).start()
    else:
        inboxes[message["id"]].put(message)
