package check

import (
	"strings"
	"testing"
)

func TestManyFindingsAreGroupedByCause(t *testing.T) {
	var report Report
	for line := 1; line <= maxListed; line++ {
		report.Findings = append(report.Findings, Finding{Severity: Error, File: "a.yml", Line: line, Message: "no filter\n  in: " + strings.Repeat("x", line)})
	}
	if got := strings.Count(report.String(), "no filter"); got != maxListed {
		t.Errorf("%d of %d findings are listed", got, maxListed)
	}
	report.Findings = append(report.Findings, Finding{Severity: Warning, File: "b.yml", Line: 1, Message: "no filter"})
	want := "a.yml:1: error: no filter\n  in: x\n  also at 199 more: a.yml:2, a.yml:3, a.yml:4, ...\nb.yml:1: warning: no filter\n\nerrors: 200, warnings: 1,"
	if got := report.String(); !strings.HasPrefix(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
