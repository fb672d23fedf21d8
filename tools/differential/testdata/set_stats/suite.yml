action: ansible.builtin.set_stats
cases:
  - {args: {data: {a: 1}}}
  - {args: {data: {b: [x]}, per_host: "yes", aggregate: false}}
  - {args: {data: {a: text}}}
  - {args: {data: {a-b: 1}}}
  - {args: {data: text}}
  - {args: {}}
