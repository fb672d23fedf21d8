dependencies:
  - {role: base, remote_user: own, environment: {A: own, B: own}}
