package iptables

import (
	"strings"
	"testing"
)

func TestPlan(t *testing.T) {
	rule := []string{"-j", "DROP"}
	for name, tc := range map[string]struct {
		task  iptables
		found finding
		rule  []string
		want  string
	}{
		"appends":              {iptables{state: "present", number: "2"}, finding{}, rule, "-A -j DROP"},
		"inserts":              {iptables{state: "present", action: "insert", number: "2"}, finding{}, rule, "-I 2 -j DROP"},
		"leaves a rule":        {iptables{state: "present"}, finding{exists: true}, rule, ""},
		"deletes":              {iptables{state: "absent"}, finding{exists: true}, rule, "-D -j DROP"},
		"makes a chain":        {iptables{state: "present"}, finding{}, nil, "-N"},
		"sets only the policy": {iptables{state: "present", policy: "DROP"}, finding{true, "ACCEPT"}, rule, "-P DROP"},
		"leaves a policy":      {iptables{state: "absent", policy: "DROP"}, finding{true, "DROP"}, nil, ""},
		"refuses a policy":     {iptables{policy: "DROP"}, finding{exists: true}, nil, "error"},
	} {
		change, err := tc.task.plan(tc.found, tc.rule)
		if err != nil {
			change = []string{"error"}
		}
		if got := strings.Join(change, " "); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}
