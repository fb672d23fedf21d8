# Reads files from standard input into the folder that the argument names. Each
# is a line with its size and path, and then that many bytes of zlib.
import sys
sys.path = [entry for entry in sys.path if entry]
import os, zlib

stream = getattr(sys.stdin, "buffer", sys.stdin)
for line in iter(stream.readline, b""):
    size, name = line.decode().split()
    path = os.path.join(sys.argv[1], name)
    if not os.path.isdir(os.path.dirname(path)):
        os.makedirs(os.path.dirname(path))
    with open(path, "wb") as file:
        file.write(zlib.decompress(stream.read(int(size))))
