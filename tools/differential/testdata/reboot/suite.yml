# No case here reboots: the programs in /srv/case only count up. The machine case "reboot" does.
action: ansible.builtin.reboot
states:
  plain: |
    mkdir both only-reboot
    printf '#!/bin/sh\necho "${0##*/} $1 ${2#+} $3" >>/srv/case/boots\n' >both/shutdown
    chmod +x both/shutdown; cp both/shutdown both/reboot; cp both/shutdown only-reboot/reboot; echo first >boots
vary: [^result.elapsed$]
on_failure: [^result.rebooted$]
cases:
  - {args: {search_paths: [/no/such/dir, /srv/case/both], boot_time_command: cat /srv/case/boots, pre_reboot_delay: 130, msg: "it's time", post_reboot_delay: -1}}
  - {args: {search_paths: /srv/case/both, reboot_command: reboot now, boot_time_command: cat /srv/case/boots, test_command: grep now /srv/case/boots, connect_timeout: 30}}
  - {args: {search_paths: [/srv/case/only-reboot], boot_time_command: cat /srv/case/boots}}
  - {args: {reboot_command: /bin/false}}
  - {args: {reboot_command: /bin/true, reboot_timeout: 1}}
  - {args: {reboot_command: /bin/true, boot_time_command: "false"}}
except:
  - {at: result.rebooted$, got: "false", want: ^$, why: "After some failures Ansible leaves the key out, or misspells it"}
