package main

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"
)

func TestPlanOnATerminal(t *testing.T) {
	t.Parallel()
	for name, redirected := range map[string]bool{"the review is in colour": false, "a redirected review is plain and alone": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			write(t, dir+"/site.yml", `
- hosts: localhost
  gather_facts: false
  tasks:
    - {shell: "until [ -e go ]; do sleep 0.05; done", timeout: 120, check_mode: false}
    - copy: {content: "new\n", dest: "{{ playbook_dir }}/file"}
    - {command: uname, changed_when: false}
`)
			cmd := drover(t, dir, "plan", "site.yml")
			cmd.Env = append(cmd.Env, "TERM=xterm")
			var piped bytes.Buffer
			if redirected {
				cmd.Stdout = &piped
			}
			terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 100})
			if err != nil {
				t.Fatal(err)
			}
			defer terminal.Close()
			screen := bufio.NewReader(terminal)
			for seen := ""; !strings.HasSuffix(seen, "waiting for localhost"); {
				b, err := screen.ReadByte()
				if seen += string(b); err != nil {
					t.Fatalf("no progress was shown: %q", seen)
				}
			}
			write(t, dir+"/go", "")
			rest, _ := io.ReadAll(screen) // a terminal ends with an error
			if code := exitCode(cmd.Wait()); code != 3 {
				t.Fatalf("exit code %d: %q", code, rest)
			}
			if strings.Contains(string(rest), "\x1b[0;32m        | +new\x1b[0m") == redirected {
				t.Errorf("the terminal shows %q", rest)
			}
			if all := string(rest) + piped.String(); strings.Index(all, "with uname") > strings.Index(all, "| +new") != redirected {
				t.Errorf("the harmless command is where the reader begins: %q", all)
			}
			if review := piped.String(); redirected && (!strings.HasPrefix(review, "Plan ") || !strings.Contains(review, "| +new\n") || strings.Contains(review, "\x1b")) {
				t.Errorf("standard output has %q", review)
			}
		})
	}
}
