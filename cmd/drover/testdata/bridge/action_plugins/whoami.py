from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        users = [self._low_level_execute_command("id -un", sudoable=sudo)["stdout"].strip() for sudo in (True, False)]
        poem = self._execute_module("slurp", {"src": self._remote_expand_user("~/work/poem")}, task_vars=task_vars)
        return {"users": users, "poem": poem["content"]}
