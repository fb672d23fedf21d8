package runtime_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/runtime"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// transcribe runs tasks on the hosts a and b, and returns the records as they are stored,
// and what the events themselves print.
func transcribe(t *testing.T, verbosity int, secrets map[string]string, mask runtime.Mask, tasks string) (stored []byte, live string) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"site.yml":  "- hosts: all\n  gather_facts: false\n  vars: {dir: " + dir + "}\n  tasks:" + tasks,
		"inner.yml": "- debug: {msg: inside}",
		"hosts.ini": "a ansible_connection=local\nb ansible_connection=local",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var printed strings.Builder
	screen, settings := output.NewScreen(&printed, &printed), config.Default()
	settings.Verbosity = verbosity
	direct, recorder := output.NewReplay(screen, settings), runtime.NewRecorder(mask, dir)
	p, err := runtime.Open(runtime.Request{
		Playbooks: []string{dir + "/site.yml"}, NoJournal: true,
		Settings: map[string][]string{"inventory": {dir + "/hosts.ini"}, "diff": {"true"}, "forks": {"1"}},
	}, runtime.Caller{Secrets: secrets, Events: func(e runtime.Event) {
		direct.Print(e)
		if r, ok := recorder.Event(e); ok {
			stored = r.Append(stored)
		}
	}})
	if err == nil {
		_, err = p.Run(t.Context())
	}
	if err != nil || screen.Flush() != nil {
		t.Fatal(err)
	}
	return stored, regexp.MustCompile(regexp.QuoteMeta(dir)+`/(\w+\.yml)`).ReplaceAllString(printed.String(), "$1")
}

func records(t *testing.T, stored []byte) (all []runtime.Record) {
	t.Helper()
	for line := range bytes.Lines(stored) {
		r, err := runtime.ParseRecord(line)
		if err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		all = append(all, r)
	}
	return all
}

func replay(t *testing.T, stored []byte, verbosity int) string {
	t.Helper()
	var printed strings.Builder
	p := runtime.NewPrinter(&printed, runtime.Style{Verbosity: verbosity})
	for _, r := range records(t, stored) {
		p.Print("", r)
	}
	if err := p.Flush(); err != nil {
		t.Fatal(err)
	}
	return printed.String()
}

func TestRecordsPrintAsEventsDo(t *testing.T) {
	for verbosity := range 3 {
		stored, live := transcribe(t, verbosity, nil, runtime.Mask{}, `
    - debug: {msg: {text: "é\e[31m", 1: one, $key: 1.5, day: 2020-01-02, big: 123456789012345678901234567890}}
    - {copy: {content: "one\ntwo\n", dest: "{{ dir }}/{{ inventory_hostname }}"}, notify: told}
    - {shell: "echo out; printf 'err\\377' >&2; exit {{ item }}", loop: [0, 3], ignore_errors: true}
    - {command: "false", retries: 1, delay: 0, ignore_errors: true, no_log: true}
    - {debug: , when: false}
    - include_tasks: inner.yml
    - meta: flush_handlers
    - {fail: {msg: no}, when: inventory_hostname == 'b'}
  handlers:
    - {name: told, debug: {msg: handled}}`)
		if got := replay(t, stored, verbosity); got != live || !strings.Contains(got, "+two") || !strings.Contains(got, "handled") {
			t.Errorf("with verbosity %d, the records print\n%s\nand the events\n%s", verbosity, got, live)
		}
	}
}

func TestRecordsHoldNoSecret(t *testing.T) {
	const token, key, hidden = "variable-token-c2a8", "first-line-51aa\nsecond-line-77fe", "no-log-output-0b3c"
	stored, _ := transcribe(t, 0, map[string]string{"token": token}, runtime.NewMask(key), `
    - debug: {msg: "{{ token | b64encode }}"}
    - {debug: {msg: plain}, loop: ["{{ token | b64encode }}"]}
    - {include_tasks: inner.yml, loop: ["{{ token | b64encode }}"]}
    - copy: {content: "{{ token | b64encode }}", dest: "{{ dir }}/secret"}
    - {shell: "echo {{ token | b64encode }}; exit 7", retries: 1, delay: 0, ignore_errors: true}
    - set_stats: {data: {it: "{{ token | b64encode }}"}}
    - {command: echo `+hidden+`, no_log: true, register: kept}
    - debug: {var: kept}
    - {name: Name first-line-51aa, debug: {msg: {second-line-77fe: [second-line-77fe]}}, loop: [first-line-51aa]}
    - debug: {var: "'first-line-51aa'"}
    - copy: {content: "second-line-77fe\n", dest: "{{ dir }}/key"}
    - debug: {msg: "{{ 'x' * 131065 }}second-line-77fe{{ 'x' * 200000 }}"}`)
	for _, secret := range []string{token, base64.StdEncoding.EncodeToString([]byte(token)), hidden, "line-", "xsecond"} {
		if at := bytes.Index(stored, []byte(secret)); at >= 0 {
			t.Errorf("a record has %q: %s", secret, stored[max(0, at-300):at+len(secret)])
		}
	}
	printed := replay(t, stored, 0)
	for _, text := range []string{"withheld, since the task read a secret", "rc: 7", "TASK [Name ********]", "+********", "diff (withheld", "bytes are not kept"} {
		if !strings.Contains(printed, text) {
			t.Errorf("%q is missing from:\n%.6000s", text, printed)
		}
	}
}

func TestAReportJoinsSlices(t *testing.T) {
	stored, _ := transcribe(t, 0, nil, runtime.Mask{}, `
    - copy: {content: "new\n", dest: "{{ dir }}/{{ inventory_hostname }}"}
    - {shell: "echo why {{ item }} >&2; exit {{ item }}", loop: [0, 3]}`)
	report := runtime.NewPage("id", time.Now())
	for slice := range 2 {
		renamed := strings.NewReplacer(`"a"`, fmt.Sprintf(`"a%d"`, slice), `"b"`, fmt.Sprintf(`"b%d"`, slice)).Replace(string(stored))
		for _, r := range records(t, []byte(renamed)) {
			report.Add(slice, r)
		}
	}
	report.Add(1, runtime.Record{Gap: "it lacks its end"})
	var page strings.Builder
	if err := report.Write(&page); err != nil {
		t.Fatal(err)
	}
	var data struct {
		Hosts, Plays, Texts []string
		Steps, Spans        []any
		Facts               [][]string
	}
	if err := json.Unmarshal([]byte(regexp.MustCompile(`id="data">(.*)</script>`).FindStringSubmatch(page.String())[1]), &data); err != nil {
		t.Fatal(err)
	}
	texts := strings.Join(data.Texts, "\n")
	if fmt.Sprint(data.Hosts, data.Plays, len(data.Steps), len(data.Spans), data.Facts) != "[a0 a1 b0 b1] [all] 2 8 [[warning it lacks its end]]" ||
		!strings.Contains(texts, "stderr: why 3") || strings.Contains(texts, "why 0") || !strings.Contains(texts, "+new") {
		t.Errorf("the page has %+v", data)
	}
}

func TestRecordsOfOtherReleases(t *testing.T) {
	const first = `{"v":1,"is":"done","at":1,"task":{"step":"AQ==","name":"Greet","action":"debug","place":{"file":"site.yml","line":4},"traits":["shows"]},` +
		`"host":"a","status":"ok","values":{"changed":false,"msg":"hi"},"show":true}` + "\n" + `{"v":1,"is":"from the future","at":2}` + "\n"
	if got := replay(t, []byte(first), 0); !strings.HasSuffix(got, "*\nok: [a] => {\n    \"msg\": \"hi\"\n}\n") {
		t.Errorf("version 1 prints %q", got)
	}
	for line, fault := range map[string]string{
		`{"v":2,"is":[]}`: "upgrade", `{"v":1,"is":"done"}`: "incomplete", `{"v":1,"is":"recap","hosts":["a"]}`: "incomplete",
		`{"v":1,"is":"done","task":{},"status":"odd"}`: "none of", `{"v":1,`: "cannot be read",
	} {
		if _, err := runtime.ParseRecord([]byte(line)); err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("%s: got %v, want %q", line, err, fault)
		}
	}
}
