service: stack
