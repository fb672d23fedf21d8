import pathlib


def keep(name, data):
    path = pathlib.Path(name)
    if path.exists() and path.read_bytes() == data:
        return False
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    return True
