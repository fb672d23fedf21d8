//go:build linux

// Probe runs on the booted machine of a differential suite. It puts the machine in
// each case's starting state, and prints what each task did to it as a line of JSON.
//
// The playbook asks through two named pipes, so that no module takes part:
//
//	echo REQUEST >/run/probe/ask; cat /run/probe/done
//
// A request is "arrange STATE", "look REPORT" or "end". REPORT is JSON in base64,
// which the line repeats.
package main

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/drover-run/drover/tools/differential/probe/protocol"
)

const (
	ask, done = "/run/probe/ask", "/run/probe/done"
	workDir   = "/srv/case"
)

func main() {
	log.SetFlags(0)
	if err := serve(); err != nil {
		log.Fatalf("probe: %v", err)
	}
}

type probe struct {
	protocol.Scripts
	files    *tree
	observed string // what Observe printed last
}

func serve() error {
	p, err := start()
	if err != nil {
		return err
	}
	for out := json.NewEncoder(os.Stdout); ; {
		request, err := os.ReadFile(ask)
		if err != nil {
			return err
		}
		switch verb, operand, _ := strings.Cut(strings.TrimSpace(string(request)), " "); verb {
		case "arrange":
			err = p.arrange(operand)
		case "look":
			var seen protocol.Look
			seen, err = p.look(operand)
			err = errors.Join(err, out.Encode(seen))
		default:
			return nil
		}
		if err = errors.Join(err, os.WriteFile(done, nil, 0)); err != nil {
			return err
		}
	}
}

// start runs the suite's setup. The machine as it then is begins every case.
func start() (*probe, error) {
	var p probe
	scripts, err := os.ReadFile("/run/probe/scripts.json")
	if err = errors.Join(err, json.Unmarshal(scripts, &p.Scripts), os.MkdirAll(workDir, 0o755)); err != nil {
		return nil, err
	}
	if _, err := p.run("setup", p.Setup); err != nil {
		return nil, err
	}
	p.files, err = watch()
	return &p, errors.Join(err, syscall.Mkfifo(done, 0o600), syscall.Mkfifo(ask, 0o600))
}

func (p *probe) arrange(state string) error {
	if _, err := p.run("reset", p.Reset); err != nil {
		return err
	}
	if err := p.files.restore(); err != nil {
		return err
	}
	if _, err := p.run("the state "+state, p.States[state]); err != nil {
		return err
	}
	_, err := p.look("")
	return err
}

// look returns what has changed since the last look.
func (p *probe) look(report string) (seen protocol.Look, err error) {
	if seen.Report, err = base64.StdEncoding.DecodeString(report); err != nil {
		return seen, err
	}
	observed, err := p.run("observe", p.Observe)
	if err != nil {
		return seen, err
	}
	seen.Observed, p.observed = changedLines(p.observed, observed), observed
	seen.Files, err = p.files.changes()
	return seen, err
}

// run runs a script with GNU's programs, whichever userland the tasks get.
func (p *probe) run(name, script string) (string, error) {
	if script == "" {
		return "", nil
	}
	// A file, since a server that the script starts would hold a pipe open.
	out, err := os.CreateTemp("/run/probe", "output")
	if err != nil {
		return "", err
	}
	defer os.Remove(out.Name())
	defer out.Close()
	cmd := exec.Command("/bin/bash", "-ec", "cd "+workDir+" 2>/dev/null || cd /\n"+p.Functions+"\n"+script)
	cmd.Env = []string{"PATH=/usr/sbin:/usr/bin", "HOME=/root", "LC_ALL=C.UTF-8", "DEBIAN_FRONTEND=noninteractive"}
	cmd.Stdout, cmd.Stderr = out, out
	failure := cmd.Run()
	printed, err := os.ReadFile(out.Name())
	if failure != nil {
		return "", fmt.Errorf("%s: %w\n%s", name, failure, printed)
	}
	return string(printed), err
}
