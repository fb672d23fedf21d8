# Runs a module from an unpacked folder, with its arguments on standard input.
import sys
folder, name = sys.argv[1:]
del sys.argv[1:]
# The empty entry is the current folder, where another user may have put files.
sys.path = [folder] + [entry for entry in sys.path if entry]
import runpy
from ansible.module_utils import basic

basic._ANSIBLE_ARGS = getattr(sys.stdin, "buffer", sys.stdin).read()
basic._ANSIBLE_PROFILE = "legacy"
# A module that moves to another interpreter finds itself again by these.
whereabouts = {"_module_fqn": name, "_modlib_path": folder}
runpy.run_module(name, whereabouts, "__main__", alter_sys=True)
