package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/testenv"
)

// Each task appends "NAME HOST" to the file ran.
const killedPlaybook = `
- hosts: all
  connection: local
  gather_facts: false
  strategy: "{{ 'free' if loose | bool else 'linear' }}"
  vars: {note: "{{ inventory_hostname }} >>ran"}
  tasks:
    - {name: draw, shell: "echo draw {{ note }}; echo $$", register: drawn, notify: restart}
    - set_fact: {token: "{{ drawn.stdout }}-{{ 1000000 | random }}"}
    - {name: save, shell: "echo {{ token }} >{{ inventory_hostname }}.token; echo save {{ note }}"}
    - {name: item, shell: "echo item{{ item }} {{ note }}", loop: [1, 2, 3]}
    - {name: check, shell: "grep -x -e {{ token }} {{ inventory_hostname }}.token && echo check {{ note }}"}
  handlers:
    - {name: restart, shell: "echo restart {{ note }}"}
`

func TestKillAndResume(t *testing.T) {
	t.Parallel()
	tasks, hosts := []string{"draw", "save", "item1", "item2", "item3", "check", "restart"}, []string{"a", "b", "c"}
	named := regexp.MustCompile(`"(\w+)" was started, and its end was not recorded, on (.*)`)
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			dir, dice := t.TempDir(), rand.New(rand.NewPCG(seed, 8))
			write(t, filepath.Join(dir, "site.yml"), killedPlaybook)
			ran := func() string {
				data, _ := os.ReadFile(filepath.Join(dir, "ran"))
				return string(data)
			}

			unknown := map[string]int{} // how often each task was named, by "NAME HOST"
			args := []string{"site.yml", "-i", strings.Join(hosts, ",")}
			first := 1 + dice.IntN(10)
			for _, killAt := range []int{first, first + 1 + dice.IntN(10), -1} {
				cmd := drover(t, dir, append([]string{"run", "-e", fmt.Sprint("loose=", seed%2)}, args...)...)
				cmd.Env = append(cmd.Env, "XDG_STATE_HOME="+dir)
				var output strings.Builder
				cmd.Stdout, cmd.Stderr = &output, &output
				if err := cmd.Start(); err != nil {
					t.Fatal(err)
				}
				ended := make(chan error, 1)
				go func() { ended <- cmd.Wait() }()
				if killAt > 0 {
					// Past the lines that the killed run's commands may still write.
					killAt = max(killAt, strings.Count(ran(), "\n")+len(hosts)+1)
					for len(ended) == 0 && strings.Count(ran(), "\n") < killAt {
						time.Sleep(time.Millisecond)
					}
					time.Sleep(time.Duration(dice.IntN(5000)) * time.Microsecond)
					_ = cmd.Process.Kill() // it may have ended
				}
				err := <-ended
				for _, match := range named.FindAllStringSubmatch(output.String(), -1) {
					for host := range strings.SplitSeq(match[2], ", ") {
						unknown[match[1]+" "+host]++
					}
				}
				if err == nil || strings.Contains(output.String(), "nothing to resume") {
					break
				} else if exitCode(err) != -1 {
					t.Fatalf("%v\n%s", err, &output)
				}
				args = []string{"--resume", "last", "--rerun-unknown"}
			}

			lines := strings.Split(ran(), "\n")
			for _, host := range hosts {
				for _, task := range tasks {
					others := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == task+" "+host })
					runs, doubts := len(lines)-len(others), unknown[strings.TrimRight(task, "123")+" "+host]
					if runs < 1 || runs > 1+doubts {
						t.Errorf("%s ran %d times on %s, and was named as unknown %d times", task, runs, host, doubts)
					}
				}
			}
		})
	}
}

// A host is known by its address and its host key, not only by its name.
func TestResumeOnAnotherMachine(t *testing.T) {
	t.Parallel()
	fleet, rebuilt, dir := testenv.StartFleet(t, 2), testenv.StartFleet(t, 1), t.TempDir()
	write(t, filepath.Join(dir, "site.yml"), `
- hosts: all
  gather_facts: false
  tasks:
    - {name: Harden, command: "true"}
    - shell: touch {{ playbook_dir }}/tried; test -e {{ playbook_dir }}/mended
`)
	// The relay keeps the address as it is while the machine behind it changes.
	reach := func(address string, behind *testenv.Fleet) {
		write(t, filepath.Join(dir, "hosts"), fmt.Sprintf(
			"web ansible_host=%s ansible_private_key_file=%s ansible_ssh_common_args='-F %s'\n", address, behind.KeyFile, filepath.Join(dir, "ssh_config")))
		write(t, filepath.Join(dir, "ssh_config"), fmt.Sprintf(
			"StrictHostKeyChecking no\nUserKnownHostsFile /dev/null\nIdentityAgent none\nProxyCommand ssh -F none -o UserKnownHostsFile=%s -i %s -p %d -W %%h:%[3]d %%h\n",
			behind.KnownHosts, behind.KeyFile, behind.Port))
	}
	run := func(wantCode int, want string, args ...string) {
		t.Helper()
		cmd := drover(t, dir, append([]string{"run"}, args...)...)
		cmd.Env = append(cmd.Env, "XDG_STATE_HOME="+filepath.Join(dir, "state"))
		output, err := cmd.CombinedOutput()
		tried := os.Remove(filepath.Join(dir, "tried")) == nil
		if exitCode(err) != wantCode || !strings.Contains(string(output), want) || tried != (wantCode != 1) {
			t.Fatalf("%v, and ran a task: %v; want exit code %d and %q in:\n%s", err, tried, wantCode, want, output)
		}
	}

	reach(fleet.Addresses[0], fleet)
	run(2, "Harden", "site.yml", "-i", "hosts")
	write(t, filepath.Join(dir, "mended"), "")
	reach(fleet.Addresses[1], fleet)
	run(1, `"Harden", which web had finished, ran at another address than web has now`, "--resume", "last", "--rerun-unknown")
	reach(fleet.Addresses[0], rebuilt)
	run(1, `"Harden", which web had finished, ran on another machine than web is now`, "--resume", "last", "--rerun-unknown")
	write(t, filepath.Join(dir, "ssh_config"), "ProxyCommand false\n")
	run(1, `"Harden" ran on a machine that cannot be recognised now`, "--resume", "last")
	reach(fleet.Addresses[0], fleet)
	run(0, "ok=2", "--resume", "last")
}

// Without a host key, a machine is known by its machine-id.
func TestResumeOnARebuiltMachine(t *testing.T) {
	t.Parallel()
	testenv.PowerShell(t)
	environment(t) // so that the copy finds the plugins compiled
	if !testenv.Throwaway(t) {
		return
	}
	for inventory, action := range map[string]string{"localhost,": "ping", testenv.PowerShellFleet(t, 1).Inventory: "win_ping"} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "site.yml"), "- {hosts: all, gather_facts: false, tasks: [{name: First, "+action+": }, fail: ]}")
		for i, step := range []struct{ id, want string }{{"1", "TASK [First]"}, {"2", "is new\n  fix: start a new run, since the new machine"}, {"1", "TASK [fail]"}} {
			write(t, "/etc/machine-id", strings.Repeat(step.id, 32)+"\n")
			args := []string{"run", "--resume", "last"}
			if i == 0 {
				args = []string{"run", "site.yml", "-i", inventory, "-c", "local"}
			}
			cmd := drover(t, dir, args...)
			cmd.Env = append(cmd.Env, "XDG_STATE_HOME="+dir)
			if output, _ := cmd.CombinedOutput(); !strings.Contains(string(output), step.want) {
				t.Fatalf("want %q in:\n%s", step.want, output)
			}
		}
	}
}
