package sweep

import (
	"os"
	"strings"
	"testing"
)

func TestEventsBecomeRatios(t *testing.T) {
	w := &sweep{Options: Options{Dir: t.TempDir()}}
	if err := os.Mkdir(w.folder(small), 0o755); err != nil {
		t.Fatal(err)
	}
	var subjects []Subject
	for _, name := range []string{"quick", "slow", "broken", "unreached"} {
		subjects = append(subjects, Subject{Kind: Filter, Name: name})
	}
	ours, theirs := pass{drover, small, subjects}, pass{ansible, small, subjects[:2]}
	at := func(second, name string) string {
		return `{"time": "2026-01-01T00:00:` + second + `Z", "task": {"name": "` + name + `"}, "result": {"msg": "no such file"}}` + "\n"
	}
	for path, events := range map[string]string{
		w.file(ours, "jsonl"): at("00", "begin filter quick") + at("01", "end filter quick") + at("02", "begin filter slow") + at("03", "debug") +
			at("08", "end filter slow") + at("09", "begin filter broken") + at("10", "filter broken"),
		w.file(theirs, "jsonl"): at("00", "begin filter quick") + at("04", "end filter quick") + at("05", "begin filter slow") + at("08", "end filter slow"),
	} {
		if err := os.WriteFile(path, []byte(events), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.collect([]pass{ours, theirs}); err != nil {
		t.Fatal(err)
	}
	want := "| filter slow | small | 6.000 s | 3.000 s | 2.00 |\n| filter quick | small | 1.000 s | 4.000 s | 0.25 |\n"
	if got := w.result.String(); !strings.HasSuffix(got, want) {
		t.Errorf("got:\n%swant it to end:\n%s", got, want)
	}
	if f := w.result.Failures; len(f) != 2 || f[0].Error() != "filter broken, small, by drover: no such file" || !strings.Contains(f[1].Error(), "unreached") {
		t.Errorf("failures: %v", f)
	}
}
