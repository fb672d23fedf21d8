"""Serves Python plugins to drover, with a line of JSON for each message.

A request has an id, and gets {"value"} or {"error"}. Before that it may get any number
of {"need"}, each of which drover answers in the same two ways. Answering may take another
request, so each has a thread; but plugins do not expect threads, so only one runs at a time.
"""
import json
import os
import shutil
import sys
import threading

# Whatever a plugin prints or reads must not be taken for a message.
requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)

from ansible.plugins import loader

loader.init_plugin_loader(sys.argv[1:])

from drover_bridge import functions
from drover_bridge.wire import Conversation, Message, turn

conversations: dict[int, Conversation] = {}


def answer(drover: Conversation, request: Message) -> object:
    for kind, folders in request["folders"].items():
        for folder in folders:
            getattr(loader, kind + "_loader").add_directory(folder)
    if request["kind"] != "action":
        return functions.answer(drover, request)
    from drover_bridge import action, worker  # a run that has only filters never pays for these

    plugin = action.load(request["path"])
    if "task" not in request:
        return plugin.once
    return worker.run(drover, lambda line: action.run(line, plugin, request), closing=(requests, replies))


def serve(drover: Conversation, request: Message) -> None:
    try:
        with turn:
            drover.send({"value": answer(drover, request)})
    except BaseException as error:
        drover.send({"error": str(error) or type(error).__name__})
    del conversations[drover.id]


for text in requests:
    message = json.loads(text)
    if "kind" in message:
        conversations[message["id"]] = begun = Conversation(message["id"], replies)
        threading.Thread(target=serve, args=(begun, message), daemon=True).start()
    elif conversation := conversations.get(message["id"]):
        conversation.receive(message)

for conversation in list(conversations.values()):
    conversation.receive({"cancel": True})
shutil.rmtree(os.path.dirname(os.path.dirname(__file__)), ignore_errors=True)  # all of the helper's folder, as drover may have been killed
os._exit(0)
