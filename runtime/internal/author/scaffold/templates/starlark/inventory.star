# An inventory file: plugin = "@NAME@", and count = 3

def main(call, prefix="web", count=2):
    """Lists numbered hosts, which are all this machine."""
    return [
        {"name": prefix + str(n), "groups": [prefix], "vars": {"ansible_connection": "local"}}
        for n in range(1, count + 1)
    ]

inventory(main, name="@NAME@")
