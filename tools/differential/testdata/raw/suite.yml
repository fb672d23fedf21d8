action: ansible.builtin.raw
keywords: {vars: {ansible_ssh_use_tty: false}}
on_failure: [^result\.(stdout|stderr)$]
cases:
  - {line: "echo $0 a=b >/srv/case/f; echo out; echo err >&2"}
  - {line: "echo out; exit 3"}
  - {line: "echo $0", args: {executable: /bin/dash}}
  - {line: "echo $0 executable=/bin/dash"}
  - {line: "echo \"<$A>\"", keywords: {environment: {A: set}}}
  - {line: "id -un; echo $0", keywords: {become: true, become_user: nobody}}
  - {line: "id -un; echo $0", args: {executable: /bin/bash}, keywords: {become: true, become_user: nobody}}
except:
  - {at: ^check.result.msg$, got: does not support check mode, why: drover says in the same words for every action why check mode skips it}
