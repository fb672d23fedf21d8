class FilterModule:
    def filters(self):
        return {"stutter": lambda text, times: text[0] * times + text, "unique": lambda items: "the project's own"}
