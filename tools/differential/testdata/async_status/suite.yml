action: ansible.builtin.async_status
before:
  - {command: echo hi, async: 30, poll: 0, register: ran}
  - {async_status: {jid: "{{ ran.ansible_job_id }}"}, register: waited, until: waited.finished, retries: 100, delay: 0.1}
ignore: ['^files\./root/\.ansible']
vary: ['^result\.(start|end|delta)$']
scrub: [{text: 'j\d+\.\d+', with: JOB}]
on_failure: ['^result\.(finished|started|msg)$']
cases:
  - {args: {jid: "{{ ran.ansible_job_id }}"}}
  - {args: {jid: "{{ ran.ansible_job_id }}", mode: cleanup}}
  - {args: {jid: j1.2, mode: status}}
except:
  - {at: '^(check|run)\.status$', case: cleanup, why: 'Ansible erases the record in check mode, so its real run finds none.'}
