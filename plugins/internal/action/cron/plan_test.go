package cron

import (
	"testing"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
)

func TestPlan(t *testing.T) {
	const job, other = "#Ansible: x\n@daily run\n", "#Ansible: y\n@daily run\n"
	for name, tc := range map[string]struct {
		task      cron
		old, want string
	}{
		"leaves a right job":            {cron{state: "present"}, job, job},
		"replaces in place":             {cron{state: "present"}, "#Ansible: x\n@hourly old\n" + other, job + other},
		"adopts one written by hand":    {cron{state: "present"}, "@daily run\n# end\n", job + "# end\n"},
		"does not adopt another's":      {cron{state: "present"}, other, other + job},
		"adopts one without a name":     {cron{state: "present"}, "#Ansible: None\n@daily run\n", job},
		"spares a copied marker's job":  {cron{state: "present"}, job + "#Ansible: x\n@daily more\n", job + "#Ansible: x\n@daily more\n"},
		"replaces in a CRLF file":       {cron{state: "present"}, "#Ansible: x\r\n@hourly old\r\n", job},
		"removes from a CRLF file":      {cron{state: "absent"}, "# a\r\n#Ansible: x\r\n@daily run\r\n", "# a\n"},
		"knows a variable with spaces":  {cron{state: "present", env: true}, " x = 1\n@daily x=2\n", "x=\"run\"\n@daily x=2\n"},
		"ends the last line":            {cron{state: "present"}, job[:len(job)-1], job},
		"spares what follows no job":    {cron{state: "absent"}, "#Ansible: x\n" + other, other},
		"puts a variable before one":    {cron{state: "present", env: true, before: "B"}, "A=1\nB=2\n", "A=1\nx=\"run\"\nB=2\n"},
		"removes only its own variable": {cron{state: "absent", env: true}, "x=1\nxy=2\n", "xy=2\n"},
	} {
		tc.task.name, tc.task.special, tc.task.job = "x", "daily", sdk.Optional[string]{Value: "run", Set: true}
		if got, err := tc.task.plan(files.Text{Data: tc.old, Exists: true}); err != nil || got.Data != tc.want {
			t.Errorf("%s: got %q, %v; want %q", name, got.Data, err, tc.want)
		}
	}
}
