import os
import pwd

from ansible.module_utils.basic import AnsibleModule

AnsibleModule({}).exit_json(name=pwd.getpwuid(os.geteuid()).pw_name)
