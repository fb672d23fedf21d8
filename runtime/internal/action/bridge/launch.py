# Runs a Python module from the folder that this file is in. Standard input has a line
# with the module's name, a line with its arguments, a line for each file that the
# folder may lack, and an empty line.
#
# With an argument this is a server, which takes any number of such inputs: see warm.py.
#
# Older releases of ansible-core run on Python 2.7, so the types here are comments.
import binascii
import os
import runpy
import sys
import zlib

FOLDER = os.path.dirname(__file__)


class Task(object):
    def __init__(self, stream):  # type: (typing.BinaryIO) -> None
        self.name = str(stream.readline().decode().strip())
        self.arguments = stream.readline()
        self.files = list(iter(lambda: stream.readline().split(), []))

    def unpack(self):  # type: () -> None
        """Stores each file whole or not at all, as another task may be doing too."""
        for name, packed in self.files:
            path = os.path.join(FOLDER, name.decode())
            if os.path.exists(path):
                continue
            try:
                os.makedirs(os.path.dirname(path))
            except OSError:
                if not os.path.isdir(os.path.dirname(path)):
                    raise
            partial = "%s.%d" % (path, os.getpid())
            with open(partial, "wb") as file:
                file.write(zlib.decompress(binascii.a2b_base64(packed)))
            os.rename(partial, path)

    def run(self):  # type: () -> None
        self.unpack()
        from ansible.module_utils import basic

        basic._ANSIBLE_ARGS = self.arguments
        basic._ANSIBLE_PROFILE = "legacy"
        # A module that moves to another interpreter finds itself again by these.
        whereabouts = {"_module_fqn": self.name, "_modlib_path": FOLDER}
        runpy.run_module(self.name, whereabouts, "__main__", alter_sys=True)


# The empty entry is the current folder, where another user may have put files.
sys.path = [FOLDER] + [entry for entry in sys.path if entry not in ("", os.path.realpath(FOLDER))]
if len(sys.argv) > 1:
    from drover_warm import serve

    serve(int(sys.argv.pop()), FOLDER, Task).run()
else:
    Task(getattr(sys.stdin, "buffer", sys.stdin)).run()
