- block: [set_fact: {handled: true}]
  always: [set_fact: {tidied: true}]
