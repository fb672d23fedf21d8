argument_specs:
  main:
    options:
      count: {type: int}
