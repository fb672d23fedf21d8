package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// The first task ends only once the test has seen that it is waited for.
const terminalPlaybook = `
- hosts: all
  gather_facts: false
  tasks:
    - shell: until [ -e {{ playbook_dir }}/go ]; do sleep 0.05; done
      timeout: 120
    - pause: {prompt: Your name}
      register: asked
      run_once: true
    - fail: {msg: "no {{ asked.user_input }}"}
`

// onTerminal starts a run of three hosts, and returns a function that reads its
// output up to a text, and one that types.
func onTerminal(t *testing.T, dir string, adjust func(*exec.Cmd)) (until func(string) string, send func(string)) {
	write(t, dir+"/site.yml", terminalPlaybook)
	cmd := drover(t, dir, "run", "-i", "h1,h2,h3", "-c", "local", "site.yml")
	adjust(cmd)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 100})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { terminal.Close(); _ = cmd.Wait() })
	output := bufio.NewReader(terminal)
	until = func(want string) string {
		t.Helper()
		var seen strings.Builder
		for !strings.HasSuffix(seen.String(), want) {
			b, err := output.ReadByte()
			if err != nil {
				t.Fatalf("the output ended without %q:\n%q", want, seen.String())
			}
			seen.WriteByte(b)
		}
		return seen.String()
	}
	return until, func(text string) { _, _ = io.WriteString(terminal, text) }
}

func TestLiveOutput(t *testing.T) {
	t.Parallel()
	for name, env := range map[string]string{"colour": "TERM=xterm", "no colour": "NO_COLOR=1"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			until, send := onTerminal(t, dir, func(cmd *exec.Cmd) { cmd.Env = append(cmd.Env, env) })
			until("0/3  running=3\r\n  waiting for h")
			write(t, dir+"/go", "")
			if seen := until("changed: [h"); strings.Contains(seen, "\x1b[0;33m") != (name == "colour") {
				t.Errorf("the colours are wrong: %q", seen)
			}
			until("Your name: ")
			send("ann\n")
			if seen := until("\n"); seen != "ann\r\n" {
				t.Errorf("the answer was drawn over: %q", seen)
			}
			until("    msg: no ann")
			until("FAILED! no ann (as above)")
			until("PLAY RECAP")
		})
	}
}

func TestPlainOutputOnATerminal(t *testing.T) {
	t.Parallel()
	link := filepath.Join(t.TempDir(), "ansible-playbook")
	if program, err := exec.LookPath("drover"); err != nil || os.Symlink(program, link) != nil {
		t.Fatal("cannot link to drover:", err)
	}
	for name, adjust := range map[string]func(*exec.Cmd){
		"flag": func(cmd *exec.Cmd) { cmd.Args = append(cmd.Args, "--output", "plain") },
		"dumb": func(cmd *exec.Cmd) { cmd.Env = append(cmd.Env, "TERM=dumb") },
		"log":  func(cmd *exec.Cmd) { cmd.Env = append(cmd.Env, "ANSIBLE_LOG_PATH=log") },
		"link": func(cmd *exec.Cmd) { cmd.Path, cmd.Args = link, append([]string{link}, cmd.Args[2:]...) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			write(t, dir+"/go", "")
			until, send := onTerminal(t, dir, adjust)
			seen := until("Your name: ")
			send("ann\n")
			if seen += until(`fatal: [h2]: FAILED! => {`); !strings.Contains(seen, "changed: [h3]") || strings.Contains(seen, "\x1b[J") {
				t.Errorf("this is not plain: %q", seen)
			}
		})
	}
}
