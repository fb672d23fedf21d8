package config

import (
	"strings"
	"testing"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

func TestFaultsOfAnApproval(t *testing.T) {
	for table, want := range map[string]string{
		`by = ["checks"]`:                   "approval.of: it does not say what is to be approved",
		`of = "apply"`:                      "approval.of: it does not say what is to be approved",
		`of = "plan"`:                       "the workers have no key of their own",
		`of = "launch", timeout = "60ms"`:   "approval.timeout: it is under a second",
		`of = "launch", by = []`:            "approval.by: it lists no role",
		`of = "launch", by = ["chekcs"]`:    `"chekcs" is not defined`,
		`of = "launch", by = ["runs"]`:      "the role runs does not cover the job",
		`of = "launch", others = true`:      `did you mean "other"?`,
		`of = "strategy", timeout = "-24h"`: "approval.timeout: it is under a second",
	} {
		_, err := load(t, strings.Replace(sound, "playbook =", "approval = {"+table+"}\nplaybook =", 1))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", table, err, want)
		}
	}
}

func TestWhoMayAnswer(t *testing.T) {
	for _, tc := range []struct {
		table, launcher    string
		approve, permitted bool
	}{
		{`of = "launch"`, "dev", true, false}, // ops may only check the job
		{`of = "launch", by = ["checks"]`, "ops", true, true},
		{`of = "launch", by = ["checks"], other = true`, "dev", true, true},
		{`of = "launch", by = ["checks"], other = true`, "ops", true, false},
		{`of = "strategy", by = ["checks"], other = true`, "ops", true, false},
		{`of = "launch", by = ["checks"], other = true`, "ops", false, true},
	} {
		f, err := load(t, strings.Replace(sound, "playbook =", "approval = {"+tc.table+"}\nplaybook =", 1))
		if err != nil {
			t.Fatal(err)
		}
		if err := f.PermitAnswer("ops", tc.launcher, &order.Launch{Job: "site"}, &order.Answer{Approve: tc.approve}); (err == nil) != tc.permitted {
			t.Errorf("%+v: got %v", tc, err)
		}
	}
}
