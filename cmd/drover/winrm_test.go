package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv/winrmtest"
)

const winRMInventory = `
[good]
sealed ansible_connection=winrm ansible_port=%[1]d ansible_winrm_scheme=http ansible_winrm_transport=ntlm ansible_user='%[7]s'
secure ansible_connection=psrp ansible_port=%[2]d ansible_psrp_auth=certificate ansible_psrp_ca_cert=%[3]s ansible_psrp_certificate_pem=%[4]s ansible_psrp_certificate_key_pem=%[5]s

[bad]
wrong ansible_connection=psrp ansible_port=%[1]d ansible_psrp_protocol=http ansible_password=mistaken
untrusted ansible_connection=winrm ansible_port=%[2]d
clear ansible_connection=winrm ansible_port=%[1]d ansible_winrm_scheme=http
plain ansible_connection=winrm ansible_port=%[1]d
no_ca ansible_connection=psrp ansible_port=%[2]d ansible_psrp_ca_cert=missing.pem
credssp ansible_connection=winrm ansible_port=%[2]d ansible_winrm_transport=credssp
misspelt ansible_connection=psrp ansible_port=%[2]d ansible_psrp_cert_validaton=ignore

[all:vars]
ansible_host=127.0.0.1
ansible_user=tester
ansible_password=%[6]s
`

const winRMPlaybook = `
- hosts: good
  gather_facts: false
  vars:
    text: Grüße, 世界 🐑
    file: "{{ playbook_dir }}/{{ inventory_hostname }}-é.txt"
  tasks:
    - ansible.windows.win_copy: {content: "{{ text }}", dest: "{{ file }}"}
    - meta: reset_connection
    - ansible.windows.win_powershell:
        script: param($Path) [IO.File]::ReadAllText($Path); $Ansible.Changed = $false
        parameters: {Path: "{{ file }}"}
      register: read
    - assert: {that: "read.output == [text]"}
`

func TestOverWinRM(t *testing.T) {
	t.Parallel()
	plain, secure := winrmtest.Start(t, winrmtest.Options{Negotiate: true}), winrmtest.Start(t, winrmtest.Options{HTTPS: true})
	dir := t.TempDir()
	write(t, filepath.Join(dir, "site.yml"), winRMPlaybook)
	write(t, filepath.Join(dir, "hosts.ini"), fmt.Sprintf(winRMInventory, plain.Port, secure.Port,
		secure.CAFile, secure.CertFile, secure.KeyFile, winrmtest.Password, winrmtest.Domain+`\`+winrmtest.User))

	for host, want := range map[string]string{
		"wrong": "rejected the credentials", "untrusted": "is not trusted", "clear": "password in the clear",
		"plain": "does not speak HTTPS", "no_ca": "key for WinRM can't be read",
		"credssp": `credssp\" is not supported`, "misspelt": "does not support ansible_psrp_cert_validaton",
	} {
		output, err := drover(t, dir, "adhoc", host, "-i", "hosts.ini", "-m", "win_ping", "-vvv").CombinedOutput()
		if text := string(output); exitCode(err) != 4 || !strings.Contains(text, want) || strings.Contains(text, "mistaken") || strings.Contains(text, winrmtest.Password) {
			t.Errorf("%s: %v, with this in place of %q:\n%s", host, err, want, output)
		}
	}

	if output, err := drover(t, dir, "run", "-i", "hosts.ini", "site.yml").CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	for _, name := range []string{"sealed-é.txt", "secure-é.txt"} {
		if text, err := os.ReadFile(filepath.Join(dir, name)); string(text) != "Grüße, 世界 🐑" {
			t.Errorf("%s holds %q: %v", name, text, err)
		}
	}
	if seen := plain.Seen(); strings.Contains(seen, "Envelope") || strings.Contains(seen, "Basic") {
		t.Error("a message or a password went over HTTP in the clear")
	}
	if left := plain.Shells() + secure.Shells(); left > 0 {
		t.Errorf("%d shells were left", left)
	}
}
