d: other
