# A task: @NAME@ = { path = "/etc/motd", text = "Welcome\n" }

def main(host, path=arg("path", required=True), text=arg("str", required=True)):
    """Keeps a text in a file."""
    old = host.read(path, ignore_errors="not_found")
    if old.error or old.data != text:
        host.write(path, text)

action(main, name="@NAME@", check_mode=True, needs={"target": ["read", "write"]})
