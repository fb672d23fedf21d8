package main

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

// TestWorkers tests what an operator sees of them.
func TestWorkers(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for name, test := range map[string]func(*testing.T, *server){
		"notices": testNotices, "notices of plans": testNoticesOfPlans, "metrics": testMetrics, "the file's check": testFileCheck,
		"example": testExample,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

var metricsURL = regexp.MustCompile(`http://(\S+)/metrics`)

// awaitMetrics waits until a worker serves all of lines, and returns the whole page.
func (r *rig) awaitMetrics(worker *process, lines ...string) (page string) {
	r.Helper()
	defer func() { contains(r.T, page, lines...) }() // says which, after waiting in vain
	eventually(r.T, "the metrics", func() bool {
		response, err := http.Get(metricsURL.FindString(worker.output()))
		check(r.T, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		check(r.T, err)
		page = string(body)
		return !slices.ContainsFunc(lines, func(line string) bool { return !strings.Contains(page, "\n"+line+"\n") })
	})
	return page
}

func testMetrics(t *testing.T, s *server) {
	r := newRig(t, s, siteJob, gated+`
    - {fail: , when: inventory_hostname == 'h1'}`)
	worker := r.worker("a", "--capacity", "5", "--metrics", "127.0.0.1:0")
	r.awaitMetrics(worker, "drover_capacity_hosts 5", "drover_running_hosts 0", "drover_file_loaded 1", `drover_hosts_total{drover_job="site",result="failed"} 0`)
	r.run("worker --metrics "+metricsURL.FindStringSubmatch(worker.output())[1], 1, "cannot serve metrics", "a free address")

	id := r.detach("launch site --limit !h4")
	r.awaitBegun(3)
	r.awaitMetrics(worker, "drover_running_hosts 3", "drover_running_slices 1")
	eventually(t, "the capacity in use", func() bool {
		loads, err := r.cluster().Loads(t.Context())
		return err == nil && len(loads) == 1 && loads[0].InUse == 3 && loads[0].Slices[0].Job == "site" && loads[0].Slices[0].String() == id+" 1/1"
	})
	r.write("go", "")
	r.run("status --wait "+id, 2)
	r.run("launch made-up", 5)
	r.run("launch made-up --key stranger", 5)
	r.run("launch site --key viewer", 5)
	r.run("launch site --limit nobody", 1)
	page := r.awaitMetrics(worker, "drover_running_hosts 0",
		`drover_launches_total{drover_job="site",verdict="admitted"} 1`, `drover_launches_total{drover_job="site",verdict="error"} 1`,
		`drover_launches_total{drover_job="site",verdict="refused"} 1`, `drover_launches_total{drover_job="",verdict="refused"} 2`,
		`drover_slices_total{drover_job="site",fate="ended"} 1`,
		`drover_hosts_total{drover_job="site",result="ok"} 2`, `drover_hosts_total{drover_job="site",result="failed"} 1`)
	if strings.Contains(page, "made-up") {
		t.Errorf("a caller's text is a label:\n%s", page)
	}
}

func testFileCheck(t *testing.T, s *server) {
	const misspelt = `there is no setting "frks"`
	r := newRig(t, s, siteJob+strings.Replace(siteJob, "site]", "other]", 1)+"settings.frks = 5", " [debug: ]")
	faulty := r.read("cluster.toml")
	r.run("worker --check", 5, "cluster.toml: jobs.other.settings: "+misspelt, `did you mean "forks"?`)

	// One job's fault is told at once, and stops neither the worker nor another job.
	worker := r.worker("a", "--metrics", "127.0.0.1:0")
	r.awaitMetrics(worker, "drover_file_loaded 1", "drover_file_faults 1")
	r.run("launch site", 0)
	r.write("cluster.toml", faulty+"[")
	r.awaitMetrics(worker, "drover_file_loaded 0")
	r.run("worker --check", 5, "cluster.toml:")
	r.write("cluster.toml", faulty+"# the same fault")
	r.awaitMetrics(worker, "drover_file_loaded 1", "drover_file_faults 1")
	r.write("cluster.toml", strings.Replace(faulty, "frks", "forks", 1))
	worker.await(t, "the workers' file is sound again")
	r.awaitMetrics(worker, "drover_file_faults 0")
	for _, text := range []string{"there is no setting", "nothing starts here", "sound again"} {
		if n := strings.Count(worker.output(), text); n != 1 {
			t.Errorf("%q is logged %d times", text, n)
		}
	}
	r.run("worker --check --address 127.0.0.1:0", 0, "cluster.toml is sound") // it needs no Temporal
}

// testExample follows the README of examples/cluster.
func testExample(t *testing.T, s *server) {
	r := newRig(t, s, "", "")
	r.dir = r.path("example")
	check(t, os.CopyFS(r.dir, os.DirFS(testenv.Path(t, "examples/cluster"))))
	for _, name := range []string{"operator", "auditor", "workers_key"} {
		testenv.NewKey(t, r.path(name))
	}
	r.write("api-token", "not-a-real-token\n")
	r.run("worker --check", 0)
	r.worker("a")
	r.run("jobs --key operator", 0, "The release's number")
	id := r.detach("launch release --key operator -e version=1.4")
	r.awaitQuestion(id, 1)
	r.run("approve --key auditor "+id, 0)
	r.run("logs --key auditor --follow "+id, 0, "Write the settings")
	r.run("status "+id, 0, "slice 3/3", "succeeded: 9 ok")
	r.run("launch release --key auditor --plan -e version=1.5", 3, "drifted")
	r.run("launch release --key auditor", 5)
	r.run("schedules", 0, "@hourly")
}
