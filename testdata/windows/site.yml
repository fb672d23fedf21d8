# Tries the actions for Windows and checks their results, in a temporary folder that it
# makes and removes. It runs on Windows, and on pwsh elsewhere.
- hosts: all
  vars:
    # Text that would not survive being spliced into a script, as a value and as a name.
    odd: "it's \"so\" $(throw 1) `n [a] {b} ; & | é 日本 ’x’\nsecond line"
    odd_name: "it's $(throw 1) `n [a] {b} ; & é 日本 ’x’"
  tasks:
    - name: Make the folder
      ansible.windows.win_powershell:
        script: |
          $Ansible.Result = @{
              root = [IO.Directory]::CreateDirectory([IO.Path]::GetTempPath() + 'drover-suite-' + [Guid]::NewGuid()).FullName
              shell = (Get-Process -Id $PID).Path -replace 'wsmprovhost.exe$', 'WindowsPowerShell\v1.0\powershell.exe'
          }
      register: made
    - set_fact:
        dir: "{{ made.result.root }}/{{ odd_name }}"
        shell: "{{ made.result.shell }}"
    - block:
        - import_tasks: files.yml
        - import_tasks: commands.yml
        - import_tasks: powershell.yml
        - import_tasks: facts.yml
      always:
        - win_file: {path: "{{ made.result.root }}", state: absent}
        - win_stat: {path: "{{ made.result.root }}"}
          register: left
          failed_when: left.stat.exists
