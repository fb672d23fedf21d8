# A host's variable: ansible_connection = "@NAME@"

def main(call, host=arg("str", required=True, variables=["ansible_host", "inventory_hostname"])):
    """Runs tasks on the controller, with the host's address in $TARGET."""
    # The program must run the shell that drover appends, as "docker exec -i HOST" does.
    return call.open_process(["env", "TARGET=" + host]).session

connection(main, name="@NAME@", needs={"programs": ["env"]})
