package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/drover-run/drover/internal/testenv/galaxytest"
)

// install fetches thirty requirements from a Galaxy server that is far away, each time
// into a new project and with an empty cache.
func install(l *lab) error {
	const each, versions, filesInEach = 15, 3, 100
	server := galaxytest.New()
	defer server.Close()
	server.Delay = farAway
	var roles, collections strings.Builder
	for n := range each {
		name, files := fmt.Sprintf("acme.part%d", n), map[string]string{"meta/main.yml": "{}"}
		for i := range filesInEach {
			files[fmt.Sprintf("files/%d", i)] = strings.Repeat(fmt.Sprintln(name, i), 300)
		}
		for v := range versions {
			version := fmt.Sprintf("1.%d.0", v)
			server.AddRole(name, version, files)
			server.AddCollection(name, version, map[string]string{fmt.Sprintf("acme.part%d", n/2+each/2): ">=1.0.0"}, files)
		}
		fmt.Fprintf(&roles, "  - %s\n", name)
		fmt.Fprintf(&collections, "  - %s\n", name)
	}

	by := func(name string, command ...string) trial {
		return trial{row: "30 requirements, 50 ms away", by: name, command: func() (*exec.Cmd, error) {
			home, err := os.MkdirTemp(l.dir, "project")
			if err != nil {
				return nil, err
			}
			cmd := exec.CommandContext(l.ctx, command[0], command[1:]...)
			cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "LC_ALL=C.UTF-8", "ANSIBLE_GALAXY_SERVER=" + server.URL}
			return cmd, os.WriteFile(filepath.Join(home, "requirements.yml"), []byte("roles:\n"+roles.String()+"collections:\n"+collections.String()), 0o600)
		}}
	}
	trials := []trial{by("drover", l.runners[0].command[0], "install")}
	if len(l.runners) > 1 {
		trials = append(trials, by("Ansible", "ansible-galaxy", "install", "-r", "requirements.yml"))
	}
	_, err := l.compare(trials, 5, 0)
	return err
}
