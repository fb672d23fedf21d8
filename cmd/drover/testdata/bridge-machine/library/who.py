import grp
import os
import platform
import time

from ansible.module_utils.basic import AnsibleModule

AnsibleModule({"secret": {"no_log": True}}, supports_check_mode=True).exit_json(
    server=os.getppid(), groups=[grp.getgrgid(gid).gr_name for gid in os.getgroups()],
    node=platform.node(), zone=time.tzname[0], colour=os.getenv("COLOUR"))
