def slug(name):
    """Keeps ASCII letters and digits, in lower case, with a hyphen for each other character."""
    return "".join([c if c.isalnum() else "-" for c in name.lower().elems()])

filter(slug)
