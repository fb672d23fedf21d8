package main

import (
	"encoding/pem"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/internal/testenv"
)

func testWrittenFiles(t *testing.T, s *server) {
	r := newRig(t, s, siteJob, `
    - fetch: {src: "{{ dir }}/data", dest: "backup/{{ inventory_hostname }}", flat: true}
    - copy: {dest: "{{ playbook_dir }}/notes", content: new}`)
	r.write("data", "precious")
	r.write("project/notes", "old")
	r.worker("a")
	output := r.run("launch site --limit h1", 0, "warning: slice 1 wrote files", "sees them: backup/h1, notes\n")
	kept, _ := filepath.Glob(r.path("state/drover/kept/" + idIn(output) + "/slice1-*"))
	if len(kept) != 1 {
		t.Fatalf("the worker kept %q", kept)
	}
	contains(t, output, "the worker a keeps them in "+kept[0])
	for name, want := range map[string]string{"backup/h1": "precious", "notes": "new"} {
		if got, err := os.ReadFile(filepath.Join(kept[0], name)); string(got) != want {
			t.Errorf("%s has %q, %v", name, got, err)
		}
	}

	check(t, os.RemoveAll(r.path("state")))
	r.write("state", "no folder")
	r.run("launch site --limit h1", 0, "backup/h1", "are lost, since the worker a cannot keep them")
	r.write("project/site.yml", "[{hosts: all, gather_facts: false, tasks: [debug: ]}]")
	if output := r.run("launch site", 0); strings.Contains(output, "warning") {
		t.Errorf("a job that wrote nothing gave:\n%s", output)
	}
}

func testNewPasswords(t *testing.T, s *server) {
	r := newRig(t, s, siteJob, `
    - copy: {dest: "{{ dir }}/{{ inventory_hostname }}.got", content: "{{ lookup('password', file) }}"}`)
	r.worker("a")
	// Neither the copy of the project nor a folder of one worker outlasts a launch.
	r.write("project/drover.toml", `shared_dirs = ["."]`)
	for _, file := range []string{"password", r.path("shared/password")} {
		r.write("project/group_vars/all.yml", "file: "+file)
		r.run("launch site --slices 1", 2, "would make a different password")
	}
	if n := r.count("*.got"); n > 0 {
		t.Fatalf("%d hosts got a password", n)
	}

	check(t, os.Mkdir(r.path("shared"), 0o700))
	r.write("project/drover.toml", fmt.Sprintf("shared_dirs = [%q]", r.path("shared")))
	r.run("launch site --slices 2", 0)
	want, err := os.ReadFile(r.path("shared/password"))
	check(t, err)
	for _, host := range []string{"h1", "h2", "h3", "h4"} {
		if got, err := os.ReadFile(r.path(host + ".got")); string(got)+"\n" != string(want) {
			t.Errorf("%s got %q, %v; want %q", host, got, err, want)
		}
	}
}

func testUntouchedHosts(t *testing.T, s *server) {
	r := newRig(t, s, siteJob, "")
	r.write("project/site.yml", `[{hosts: "h1,h2", gather_facts: false, tasks: [{fail: , when: inventory_hostname == 'h1'}]}]`)
	r.worker("a")
	id := idIn(r.run("launch site", 2, "failed: 1 failed, 1 ok, 2 untouched"))
	r.run("relaunch --failed "+id, 2, "hosts     1 of")
	r.run("launch site --limit h3", 0, "succeeded: 1 untouched")
	check(t, os.Remove(r.path("project/site.yml")))
	r.run("launch site", 1, "there is no playbook site.yml", "starts from the project's top")
}

func testNoWorker(t *testing.T, s *server) {
	r := newRig(t, s, siteJob, gated)
	r.run("workers", 0, "no worker has polled the queue "+r.queue)
	id := r.detach("launch site")
	cancel := r.start("cancel", id)
	cancel.await(t, "waiting for a worker")
	cancel.signal(syscall.SIGINT)
	cancel.exits(t, 99, "the cancel stays queued")
	r.worker("a")
	r.run("status --wait "+id, 99, "cancelled by ops")
	if n := r.count("*.began"); n != 0 {
		t.Errorf("%d hosts began", n)
	}
}

func testPassphrase(t *testing.T, s *server) {
	r := newRig(t, s, siteJob, " [debug: ]")
	key, err := ssh.ParseRawPrivateKey([]byte(r.read("ops")))
	check(t, err)
	block, err := ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte("open sesame"))
	check(t, err)
	r.write("ops", string(pem.EncodeToMemory(block)))
	r.worker("a")
	r.run("launch site", 1, "no terminal to ask at")
	for _, tc := range []struct {
		typed, said string
		code        int
	}{{"open sesame", "succeeded: 4 ok", 0}, {"open barley", "ops: the passphrase is wrong", 1}} {
		keyboard, terminal, err := pty.Open()
		check(t, err)
		cmd := r.command("launch", "site")
		cmd.Stdin = terminal
		caller := spawn(t, cmd)
		caller.await(t, "Passphrase for ops: ")
		_, err = io.WriteString(keyboard, tc.typed+"\n")
		check(t, err)
		caller.exits(t, tc.code, tc.said)
		keyboard.Close()
		terminal.Close()
	}
}

func testGitKey(t *testing.T, s *server) {
	fleet := testenv.StartFleet(t, 1)
	r := newRig(t, s, "", " [debug: ]")
	commit := exec.Command("sh", "-ec", "git init -qb main; git add .; git -c user.name=test -c user.email=test@localhost commit -qm One; git rev-parse HEAD")
	commit.Dir = r.path("project")
	revision, err := commit.Output()
	check(t, err)
	r.write("cluster.toml", r.read("cluster.toml")+fmt.Sprintf(`
[jobs.site]
git = "ssh://%s:%d%s"
ref = "main"
playbook = "site.yml"
inventory = "fleet"
credentials = ["git"]
[credentials.git]
git_key = "git key"
`, fleet.Addresses[0], fleet.Port, commit.Dir))
	// OpenSSH finds the user's known_hosts without regard to $HOME.
	r.wrap("ssh", "exec "+testenv.Tool(t, "ssh", "apt-get install openssh-client")+" -F none -o UserKnownHostsFile="+r.path("known_hosts"))

	data, err := os.ReadFile(fleet.KeyFile)
	check(t, err)
	key := string(data)
	for _, saved := range []string{strings.ReplaceAll(key, "\n", "\r\n"), "\ufeff" + key, strings.TrimSpace(key)} {
		r.write("git key", saved)
		r.run("worker", 5, "credentials.git.git_key: ssh cannot read a key that has")
	}
	r.write("git key", key)
	r.worker("a")
	r.run("launch site", 1, "put the server's key in ~/.ssh/known_hosts")
	check(t, os.Symlink(fleet.KnownHosts, r.path("known_hosts")))
	r.run("launch site", 0, "revision  "+string(revision), "succeeded: 4 ok")
	r.write("git key", r.read("stranger"))
	r.run("launch site", 1, "Permission denied")
}
