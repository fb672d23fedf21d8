"""An Ansible callback that prints, of drover's JSON events, the part that the sweep reads."""

import datetime
import json

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "events"

    def emit(self, task, **more):
        now = datetime.datetime.now(datetime.timezone.utc).isoformat()
        print(json.dumps({"time": now, "task": {"name": task.name}, **more}), flush=True)

    def v2_playbook_on_task_start(self, task, is_conditional):
        self.emit(task)

    def v2_runner_on_ok(self, result):
        self.emit(result.task, result={"msg": str(result.result.get("msg"))})
