action: ansible.builtin.ping
cases:
  - {args: {}}
  - {args: {data: 5}, keywords: {become: true, become_user: nobody}}
  - {args: {data: crash}}
