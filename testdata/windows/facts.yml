- assert:
    that:
      - ansible_powershell_version >= 5 and ansible_hostname != '' and ansible_user_id != ''
      - (ansible_os_family == 'Windows') == (ansible_system == 'Win32NT')
      - ansible_date_time.iso8601 is match('\d{4}-\d\d-\d\dT') and ansible_date_time.tz_offset is match('[-+]\d\d:\d\d$')
      - ansible_interfaces is sequence and ansible_ip_addresses is sequence

- win_file: {path: "{{ dir }}/facts", state: directory}
- win_copy: {dest: "{{ dir }}/facts/{{ item.key }}", content: "{{ item.value }}"}
  with_dict:
    site.JSON: "\uFEFF{\"rack\": \"é\"}\r\n"
    sum.ps1: "@{ total = 1 + 2 }"
    broken.ps1: throw 'no'
- ansible.windows.setup: {fact_path: "{{ dir }}/facts", gather_subset: ['!all', '!min', local, env]}
  environment: {NOTE: "{{ odd }}"}
  register: r
- assert:
    that:
      - ansible_site.rack == 'é' and ansible_sum.total == 3 and ansible_env.NOTE == odd and ansible_env.DROVER_SCRATCH is undefined
      - ansible_broken is undefined and 'broken.ps1' in r.warnings[0]
      - r.ansible_facts.ansible_hostname is undefined
