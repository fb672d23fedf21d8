# In TOML: {{ 'world' | @FUNCTION@('Welcome') }}. In YAML: {{ 'world' | @NAME@('Welcome') }}

def main(value, greeting="Hello"):
    """Greets a name."""
    if type(value) != "string":
        fail("expected text")
    return "%s, %s!" % (greeting, value)

filter(main, name="@NAME@")
