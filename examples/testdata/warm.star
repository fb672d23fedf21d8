# Loading this compiles the interpreter before any test needs it.
filter(lambda value: value, name="same")
