action: ansible.builtin.wait_for_connection
vary: [^result.elapsed$]
cases:
  - {args: {}}
  - {args: {connect_timeout: 30, delay: 0, sleep: 2, timeout: "60"}}
  - {args: {timeout: 1}, keywords: {vars: {ansible_port: 1}}}
except:
  - {at: ^check.result.msg$, got: does not support check mode, why: drover says in the same words for every action why check mode skips it}
