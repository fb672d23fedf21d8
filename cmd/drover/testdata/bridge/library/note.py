#!/usr/bin/python
import getpass
import os

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.notes import keep

module = AnsibleModule({"path": {"type": "path"}, "text": {}})
changed = keep(module.params["path"], module.params["text"].encode())
module.warn("noted")
module.exit_json(changed=changed, user=getpass.getuser(), stdout="a\nb", ansible_facts={"mood": os.environ["MOOD"]})
