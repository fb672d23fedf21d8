package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/outside"
)

// sample has every field of a plan set.
func sample() *Plan {
	edit := Change{What: Edit, Path: "/etc/app.conf", On: "lb", Before: "b", After: "a", Diff: "@@ -1 +1 @@\n-old\n+new\n", Withheld: "w"}
	step := Step{
		Play: "web", Task: "Configure", Place: "site.yml:4", Action: "template", Item: "one", Handler: true,
		Kind: AtApply, Outlook: WillChange, Why: "why", Args: "src=a", Changes: []Change{edit}, Hosts: []string{"a", "b"},
		standing: standing{Order: "1", Play: 1, Once: true, Grade: outside.Guessed, Opens: opensInside},
	}
	other := step
	other.Item, other.standing.Order = "two", "2"
	return &Plan{
		Review: Review{
			ID: "abc234", Made: time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC), Playbooks: []string{"site.yml"}, Hosts: []string{"a", "b", "c"},
			Steps: []Step{step, other}, Files: []File{{edit, []string{"a"}}},
		},
		Request: json.RawMessage(`{"version":1}`),
		basis: basis{
			Dir: "/srv/site", Files: map[string]projectFile{"site.yml": {"mark", byLength, []int{3}}}, Plugins: map[string]string{"core": "sum"},
			Tags: []string{"web"}, SkipTags: []string{"slow"}, Typed: map[string]json.RawMessage{"version": json.RawMessage(`"1.4"`)},
			Plays: map[int]*cast{1: {"web", []string{"a", "b"}}}, Machines: map[string]string{"a": "mark"},
			Found: map[string]map[string]string{"a": {"/etc/app.conf": "mark"}},
		},
	}
}

func saved(t *testing.T) string {
	t.Helper()
	var file strings.Builder
	if err := sample().Save(&file); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestAPlanIsReadAsItWasSaved(t *testing.T) {
	released, err := os.ReadFile("testdata/v1.plan")
	if err != nil {
		t.Fatal(err)
	}
	file := saved(t)
	for name, text := range map[string]string{
		"as written": file, "version 1": string(released), "with a BOM and CRLF": "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"),
	} {
		if got, err := Read(strings.NewReader(text)); err != nil || !reflect.DeepEqual(got, sample()) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	if n := strings.Count(file, "+new"); n != 1 {
		t.Errorf("the file has a diff %d times", n)
	}
}

func TestNoEditToAPlanGoesUnnoticed(t *testing.T) {
	file := []byte(strings.TrimSpace(saved(t)))
	for i := range file {
		edited := bytes.Clone(file)
		edited[i] ^= 1
		if _, err := Read(bytes.NewReader(edited)); err == nil {
			t.Fatalf("a plan was read with byte %d changed", i)
		}
		if _, err := Read(bytes.NewReader(file[:i])); err == nil {
			t.Fatalf("a plan was read that ends at byte %d", i)
		}
	}
	if _, err := Read(strings.NewReader("- hosts: all\n")); !errors.Is(err, ErrNoPlan) {
		t.Errorf("a playbook gave %v", err)
	}
	if _, err := Read(strings.NewReader(`{"drover_plan":2,"other":true}`)); err == nil || !strings.Contains(err.Error(), "upgrade drover") {
		t.Errorf("a later version gave %v", err)
	}
}

func TestSlicesFoldIntoOneReview(t *testing.T) {
	one, two := sample().Review, sample().Review
	two.Steps = two.Steps[:1]
	two.Hosts, two.Steps[0].Hosts = []string{"d"}, []string{"d"}
	all := Merge(&two, &one)
	if len(all.Steps) != 2 || !reflect.DeepEqual(all.Steps[0].Hosts, []string{"a", "b", "d"}) || all.Steps[1].Item != "two" || len(all.Hosts) != 4 || len(all.Files) != 1 {
		t.Errorf("got %+v", all)
	}
}
