a: first
d: {first: 1}
