package review

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/runtime/internal/record/plan"
)

func hosts(n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf("web%04d", i+1))
	}
	return names
}

// sample has every kind of step and of change.
func sample() *plan.Review {
	all := hosts(40)
	step := func(line int, task, action string, kind plan.Kind, outlook plan.Outlook, changes ...plan.Change) plan.Step {
		return plan.Step{
			Play: "Web servers", Task: task, Place: fmt.Sprint("site.yml:", line), Action: action,
			Kind: kind, Outlook: outlook, Changes: changes, Hosts: all,
		}
	}
	with := func(s plan.Step, item, args, why string, hosts []string) plan.Step {
		s.Item, s.Args, s.Why, s.Hosts = item, args, why, hosts
		return s
	}
	folder := func(path string) plan.Step {
		return with(step(9, "Make the folders", "file", plan.Certain, plan.WillChange, plan.Change{What: plan.Mkdir, Path: path, After: "0755 root:root"}), path, "", "", all)
	}
	restart := step(60, "Restart", "service", plan.Certain, plan.WillChange, plan.Change{What: plan.Run, Path: "systemctl restart app"})
	restart.Handler = true
	return &plan.Review{
		ID: "5f1c9e02", Made: time.Date(2026, 3, 14, 9, 15, 2, 0, time.UTC), Playbooks: []string{"site.yml"}, Hosts: all,
		Steps: []plan.Step{
			with(step(3, "Read the version", "command", plan.WillRun, plan.NoChange), "", "app --version", "", all),
			with(step(5, "Ask the balancer", "uri", plan.Ran, plan.NoChange), "", "url=http://lb/status", "", all[:1]),
			with(step(7, "Install", "apt", plan.WillRun, plan.WillChange), "", "name=nginx", "", all[:38]),
			folder("/etc/app"), folder("/srv/app"),
			step(14, "Configure", "template", plan.Certain, plan.WillChange, plan.Change{What: plan.Create, Path: "/etc/app/app.conf", After: "0644 root:root", Diff: "@@ -0,0 +1 @@\n+port = 80\n"}),
			with(step(18, "Tune", "lineinfile", plan.Certain, plan.WillChange, plan.Change{What: plan.Edit, Path: "/etc/app/app.conf", Diff: "@@ -1 +1 @@\n-port = 80\n+port = 8080\n"}), "", "", "", all[:10]),
			with(step(22, "Write the key", "copy", plan.Certain, plan.NoChange,
				plan.Change{What: plan.Edit, Path: "/etc/app/key", Withheld: "it holds a secret"},
				plan.Change{What: plan.Mode, Path: "/etc/app/key", Before: "0644", After: "0600"},
				plan.Change{What: plan.Owner, Path: "/etc/app/key", Before: "root:root", After: "app:app"}), "", "", "", all[3:5]),
			step(26, "Switch", "file", plan.Certain, plan.WillChange,
				plan.Change{What: plan.Link, Path: "/srv/app/current", Before: "v1", After: "v2"}, plan.Change{What: plan.Remove, Path: "/srv/old", On: "store"}),
			with(step(30, "Migrate", "command", plan.WillRun, plan.MayChange), "", "app migrate", "", all[:1]),
			with(step(33, "Fetch the index", "command", plan.Ran, plan.WillChange), "", "app fetch", "", all),
			with(step(36, "Note the schema", "copy", plan.AtApply, plan.WillChange,
				plan.Change{What: plan.Create, Path: "/srv/app/schema", Diff: "@@ -0,0 +1,26 @@\n" + strings.Repeat("+table\n", 26)}), "", "", `it reads the result of "Migrate"`, all[:1]),
			with(step(40, "Seed", "command", plan.AtApply, plan.MayChange), "", "app seed", `it reads the result of "Migrate"`, all[:2]),
			with(step(43, "Tidy", "file", plan.AtApply, plan.NoChange), "", "", `it depends on what "Migrate" does`, all[:1]),
			restart,
		},
		Files: []plan.File{{Change: plan.Change{What: plan.Create, Path: "/etc/app/app.conf", Diff: "@@ -0,0 +1 @@\n+port = 8080\n"}, Hosts: all[:10]}},
	}
}

// everywhere returns a review that has text in every field that a playbook or a target can fill.
func everywhere(text string) *plan.Review {
	var diff strings.Builder
	for line := range strings.Lines(text) {
		diff.WriteString(" " + strings.TrimSuffix(line, "\n") + "\n")
	}
	change := plan.Change{What: plan.Link, Path: text, On: text, Before: text, After: text, Withheld: text, Diff: diff.String()}
	long := plan.Change{What: plan.What(text), Path: text, Diff: strings.Repeat(diff.String(), longDiff+1)}
	r := &plan.Review{ID: text, Playbooks: []string{text}, Hosts: []string{text, "other"}, Files: []plan.File{{Change: change, Hosts: []string{text}}}}
	for _, kind := range []plan.Kind{plan.Certain, plan.WillRun, plan.AtApply, plan.Failed} {
		r.Steps = append(r.Steps, plan.Step{
			Play: text, Task: text, Place: text, Action: text, Item: text, Why: text, Args: text,
			Kind: kind, Outlook: plan.WillChange, Changes: []plan.Change{change}, Hosts: []string{text},
		})
	}
	r.Steps[0].Changes = append(r.Steps[0].Changes, long)
	r.Steps = append(r.Steps, plan.Step{Task: text, Place: text, Action: text, Args: text, Kind: plan.WillRun, Outlook: plan.NoChange, Hosts: []string{text}})
	return r
}

func view(t testing.TB, r *plan.Review, format string) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, r, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
