a: one
d: {one: "{{ 1 + 1 }}"}
