action: ansible.builtin.pause
vary: ['^result\.(start|stop|delta)$']
scrub: [{text: 'for [0-9.]+', with: for N}]
cases:
  - {args: {prompt: "Go on?", echo: false}}
  - {args: {}}
  - {args: {seconds: 0}}
  - {args: {seconds: 1, minutes: 1}}
  - {args: {minutes: some}}
