argument_specs:
  main:
    options:
      needed: {required: true}
