action: ansible.builtin.validate_argument_spec
keywords: {vars: {port: "80", ratio: x}}
cases:
  - {args: {argument_spec: {port: {type: int, required: true}}, validate_args_context: {type: role}}}
  - {args: {argument_spec: {ratio: {type: float}}}}
  - {args: {argument_spec: {ratio: {type: float}}, provided_arguments: {ratio: "1.5"}}}
  - {args: {argument_spec: {a: {required: true}}}}
  - {args: {argument_spec: {a: {required: true}}, provided_arguments: {a: null}}}
  - {args: {argument_spec: {a: {type: int, default: 1}}, provided_arguments: {a: null}}}
  - {args: {argument_spec: {a: {type: str}}, provided_arguments: {a: [1]}}}
  - {args: {argument_spec: {a: {type: list, elements: int, choices: [1, 2]}}, provided_arguments: {a: "1,2"}}}
  - {args: {argument_spec: {a: {type: dict, options: {b: {aliases: [c]}}}}, provided_arguments: {a: {d: 1}}}}
  - {args: {argument_spec: {a: {type: dict}}, provided_arguments: {a: "{'b': 1}"}}}
  - {args: {argument_spec: {}, provided_arguments: {a: 1}}}
  - {args: {provided_arguments: {}}}
