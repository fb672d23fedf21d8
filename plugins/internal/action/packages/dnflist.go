package packages

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// query returns the packages that dnf repoquery finds.
func (a *dnf) query(h *sdk.Host, r *sdk.Result, args ...string) ([]rpm, error) {
	const format = "%{name} %{epoch}:%{version}-%{release} %{arch} %{repoid}\n"
	run, err := a.run(h, append([]string{"repoquery", "-q", "--queryformat", format}, args...), "-y")
	return parseRPMs(run.Stdout), cmp.Or(err, dnfFailure(r, run))
}

// report answers the argument list.
func (a *dnf) report(h *sdk.Host, r *sdk.Result) error {
	results := []abi.Dict{}
	var queries [][]string
	switch a.list {
	case "repos", "repositories":
		run, err := a.run(h, []string{"repolist", "-q"}, "-y")
		if err = cmp.Or(err, dnfFailure(r, run)); err != nil {
			return err
		}
		for _, line := range tool.Lines(run.Stdout) {
			if id, _, _ := strings.Cut(line, " "); !strings.HasPrefix(line, "repo id ") {
				results = append(results, abi.DictOf("repoid", id, "state", "enabled"))
			}
		}
	case "installed", "available", "upgrades":
		queries = [][]string{{"--" + a.list}}
	case "updates":
		queries = [][]string{{"--upgrades"}}
	default:
		specs, err := tool.Names([]string{a.list})
		if err != nil {
			return err
		}
		queries = [][]string{append([]string{"--installed"}, specs...), specs}
	}
	for _, args := range queries {
		found, err := a.query(h, r, args...)
		if err != nil {
			return err
		}
		for _, p := range found {
			epoch, state := cmp.Or(p.epoch, "0"), "available"
			if p.repository == "@System" {
				state = "installed"
			}
			envra := epoch + ":" + p.name + "-" + p.version + "-" + p.release + "." + p.arch
			results = append(results, abi.DictOf("name", p.name, "arch", p.arch, "epoch", epoch, "release", p.release,
				"version", p.version, "repo", p.repository, "envra", envra, "nevra", envra, "yumstate", state))
		}
	}
	r.Set("msg", "")
	r.Set("results", results)
	return nil
}
