- name: Values go in and come out unchanged, in this PowerShell and in another
  win_powershell:
    script: |
      param($Value, [SecureString] $Token, [PSCredential] $Login)
      $Ansible.Changed = $false
      $Ansible.Result = $Value
      $plain = [Net.NetworkCredential]::new('', $Token).Password
      $plain.Length, "is $plain", $Login.UserName, $Login.GetNetworkCredential().Password.Length
      $PID
    parameters: {Value: "{{ value }}"}
    sensitive_parameters:
      - {name: Token, value: "t0ken'é"}
      - {name: Login, username: ada, password: pa55word}
    depth: 4
    executable: "{{ item or omit }}"
  vars: &value
    value: {text: "{{ odd }}", list: [1, 2.5, true, null, [], [[x]]], one: [a], empty: {}, date: '2024-01-02T03:04:05Z', Count: 7, Keys: k}
  loop: ["", "{{ shell }}"]
  register: r
- assert:
    that:
      - item.result == value and item is not changed
      - item.output[:4] == [7, 'is ********', 'ada', 8]
      - r.results[0].output[4] != r.results[1].output[4]
  vars: *value
  loop: "{{ r.results }}"
  loop_control: {label: "{{ item.item }}"}

- name: Each stream is kept apart, and an error that does not end the script does not fail it
  win_powershell:
    script: |
      $global:Left = 1
      $Host.UI.RawUI.WindowTitle = 'no one sees this'
      $Host.UI.RawUI.SetBufferContents(@{ Top = -1; Bottom = -1; Right = -1; Left = -1 }, @{ Character = ' ' }) # as Clear-Host does
      [DayOfWeek]::Monday
      [DateTime]::new(2024, 1, 2, 3, 4, 5, [DateTimeKind]::Utc)
      @{ a = @{ b = @{ c = @{ d = 1 } } } }
      (Get-Location).Path
      Write-Error bad
      Write-Warning careful
      Write-Verbose wordy -Verbose
      @{ a = 1 } | Out-Host
      Write-Host shown
      [Console]::Error.Write('aside')
      $Ansible.Diff = @{ before = 'a'; after = 'b' }
      $Ansible.Result = $Ansible.Tmpdir
    chdir: "{{ dir }}"
  register: r
- win_stat: {path: "{{ r.result }}"}
  register: scratch
- assert:
    that:
      - "r.output[0] == {'Type': 'System.DayOfWeek', 'String': 'Monday', 'Value': 1}"
      - r.output[1] == '2024-01-02T03:04:05.0000000Z'
      - r.output[2].a.b.c == 'System.Collections.Hashtable' and r.output[3].endswith(odd_name)
      - r.error | map(attribute='exception.message') == ['bad'] and r.warning == ['careful'] and r.verbose == ['wordy']
      - r.host_out.splitlines()[-1] == 'shown' and r.host_err == 'aside' and r.information[0].tags == ['PSHOST']
      - r.host_out is search('Name +Value')
      - r is changed and r.diff.after == 'b' and not scratch.stat.exists

- name: What fails a task keeps the output before it, and no variable outlives a task
  win_powershell: {script: "$null -eq $Left; {{ item.script }}", error_action: "{{ item.action | default(omit) }}"}
  loop:
    - {script: throw 'thrown', says: thrown}
    - {script: Write-Error stopped, action: stop, says: stopped}
    - {script: $Ansible.Failed = $true, says: Ansible.Failed}
    - {script: Read-Host, action: stop, says: no one is there}
  register: r
  failed_when: item.says not in r.msg | default('') or r.output != [true]
- name: A script may not even start
  win_powershell: {script: "{{ item.script | default(omit) }}", path: "{{ item.path | default(omit) }}", remote_src: true, chdir: "{{ item.dir | default(omit) }}"}
  loop:
    - {script: "if (", says: '(?s).*if \('}
    - {script: "param([Parameter(Mandatory)] $Name)", says: ".*: Name"}
    - {script: "1", dir: "{{ dir }}/none", says: "chdir: Cannot find"}
    - {path: "{{ dir }}/none.ps1", says: Cannot find}
  register: r
  failed_when: r.msg | default('') is not match(item.says)

- name: A script has no input to wait for, nor has a program that it calls
  win_powershell: {script: "[Console]::In.ReadToEnd(); & (Get-Command sort -CommandType Application)[0]; 'done'"}
  timeout: 120
  register: r
  failed_when: r is failed or r.output != ['', 'done']

- name: In check mode only a script that supports it runs
  win_powershell: {script: "{{ item.head }} $WhatIfPreference.ToString(), $Ansible.CheckMode"}
  check_mode: true
  loop:
    - {head: "", output: []}
    - {head: "[CmdletBinding(SupportsShouldProcess)] param()", output: ["True", true]}
  register: r
  failed_when: r is failed or r.output != item.output

- win_copy: {src: greet.ps1, dest: "{{ dir }}/"}
- name: A script may be a file on either side
  win_powershell: {path: "{{ item.path }}", remote_src: "{{ item.remote }}", parameters: {Name: x, Code: 0}}
  loop:
    - {path: greet.ps1, remote: false}
    - {path: "{{ dir }}/greet.ps1", remote: true}
  register: r
  failed_when: r is failed or not r.output[0].startswith('x é')
