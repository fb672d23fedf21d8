# An inventory file: plugin = "@NAME@", and count = 3

def main(call, prefix="web", count=2):
    """Lists numbered hosts."""
    return [
        {"name": prefix + str(n), "groups": [prefix], "vars": {"ansible_host": "192.0.2.%d" % n}}
        for n in range(1, count + 1)
    ]

inventory(main, name="@NAME@")
