from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        users = [self._low_level_execute_command("id -un", sudoable=sudo)["stdout"].strip() for sudo in (True, False)]
        poem = self._execute_module("slurp", {"src": self._remote_expand_user("~/work/poem")}, task_vars=task_vars)
        self._connection.become, self._play_context.become = None, False
        users.append(self._low_level_execute_command("id -un")["stdout"].strip())
        users.append(self._execute_module("command", {"_raw_params": "id -un"}, task_vars=task_vars)["stdout"])
        users.append(self._execute_module("user_name", {}, task_vars=task_vars)["name"])
        return {"users": users, "poem": poem["content"]}
