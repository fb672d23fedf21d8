import os
import sys

import ansible.module_utils.basic

with open("/proc/self/attr/current") as context:
    print("drover_warm" in sys.modules, context.read().strip("\0\n"), flush=True)
os.execvp("modinfo", ["modinfo", "-F", "name", "nbd"])
