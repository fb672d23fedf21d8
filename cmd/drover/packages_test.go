package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

func TestApt(t *testing.T)        { converge(t, "apt.yml", "apt-get", "dpkg-scanpackages", "gpg") }
func TestAptSources(t *testing.T) { converge(t, "sources.yml", "apt-key", "dpkg-scanpackages", "gpg") }
func TestDNF(t *testing.T)        { converge(t, "dnf.yml", "dnf", "rpmbuild", "createrepo_c") }
func TestPip(t *testing.T)        { converge(t, "pip.yml", "python3") }

// converge runs a playbook of testdata/packages on a disposable copy of this
// machine. Each task's name begins with the outcome that it must have.
func converge(t *testing.T, playbook string, programs ...string) {
	t.Parallel()
	for _, program := range programs {
		testenv.Tool(t, program, "install the Debian packages that .ci/run lists")
	}
	if !testenv.Throwaway(t) {
		return
	}
	output, err := drover(t, "testdata/packages", "run", "-i", "localhost,", "-c", "local", playbook).CombinedOutput()
	source, _ := os.ReadFile("testdata/packages/" + playbook)
	tasks := strings.Split(string(output), "TASK [")[1:]
	if named := regexp.MustCompile(`name: (ok|changed|failed) - `).FindAll(source, -1); err != nil || len(tasks) != len(named) {
		t.Fatalf("%d tasks of %d ran: %v\n%s", len(tasks), len(named), err, output)
	}
	for _, task := range tasks {
		want, _, _ := strings.Cut(task, " ")
		if !strings.Contains(task, "\n"+strings.Replace(want, "failed", "fatal", 1)+": [localhost]") {
			t.Errorf("TASK [%s", task)
		}
	}
}
