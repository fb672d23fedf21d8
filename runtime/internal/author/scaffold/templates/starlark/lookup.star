# In an expression: {{ lookup('@NAME@', 'motd', url='http://localhost:8500/v1/kv') }}

def main(call, terms, url=arg("str", required=True, grant="http")):
    """Fetches the text at URL/TERM, for each term."""
    return [call.http(url="%s/%s" % (url, term)).data for term in terms]

lookup(main, name="@NAME@")
