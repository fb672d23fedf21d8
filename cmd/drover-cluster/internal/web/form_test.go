package web

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

func TestFieldReads(t *testing.T) {
	const parts = `{"type": "list", "choices": ["a", "b"], "default": ["a"]}`
	for name, tc := range map[string]struct {
		variable, earlier string
		sent              []string
		want              string // "" leaves it unset
	}{
		"empty is unset":              {`{"default": "x"}`, ``, []string{""}, ``},
		"text stays text":             {`{}`, ``, []string{" 007"}, `" 007"`},
		"text gets its type":          {`{"type": "integer"}`, ``, []string{"7"}, `7`},
		"false is a value":            {`{"type": "boolean", "default": true}`, ``, []string{"false"}, `false`},
		"an empty choice is a value":  {`{"type": "string", "choices": ["", "a"], "default": "a"}`, ``, []string{`""`}, `""`},
		"an earlier number stays one": {`{}`, `1.0`, []string{"1.0"}, `1.0`},
		"an earlier empty text":       {`{"default": "x"}`, `""`, []string{""}, `""`},
		"earlier unseen characters":   {`{}`, `"a\u202e\r\nb"`, []string{`a\u202e\u000d` + "\r\nb"}, `"a\u202e\r\nb"`},
		"an earlier value is cleared": {`{}`, `"x"`, []string{""}, ``},
		"an earlier choice, cleared":  {`{"type": "string", "choices": ["a"]}`, `"a"`, []string{""}, ``},
		"the default boxes":           {parts, ``, []string{`"a"`}, ``},
		"no box is an empty list":     {parts, ``, nil, `[]`},
		"boxes keep an earlier order": {parts, `["b","a"]`, []string{`"a"`, `"b"`}, `["b","a"]`},
	} {
		var v order.NamedVariable
		if err := json.Unmarshal([]byte(tc.variable), &v); err != nil {
			t.Fatal(err)
		}
		var earlier order.Value
		if tc.earlier != "" {
			earlier = order.Value(tc.earlier)
		}
		if got, err := newField(v, earlier, false).read(tc.sent); string(got) != tc.want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, tc.want)
		}
	}
}

func TestAFormFitsOnlyTheJobThatItShowed(t *testing.T) {
	job := order.Job{Name: "site", Variables: []order.NamedVariable{{Name: "password", Variable: order.Variable{Secret: true}}}}
	sent := url.Values{"version": {newForm(job, order.Launch{}).Version()}, "mode": {"run"}, "var.password": {"hunter2"}}
	if draft, err := newForm(job, order.Launch{}).read(sent); err != nil || len(draft.Private) != 1 {
		t.Errorf("got %+v, %v", draft, err)
	}
	job.Variables[0].Secret = false
	if _, err := newForm(job, order.Launch{}).read(sent); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("a secret went to a variable that is none: %v", err)
	}
}

func TestARelaunchShowsWhatTheJobNoLongerAllows(t *testing.T) {
	f := newForm(order.Job{}, order.Launch{Tags: []string{"config"}, Vars: map[string]json.RawMessage{"gone": []byte("1")}})
	if !f.Offers(order.Tags) || f.Offers(order.SkipTags) || len(f.Fields) != 1 || f.Fields[0].Text != "1" {
		t.Errorf("got %+v", f)
	}
}

func TestAListOfNoTagsIsNotEveryTask(t *testing.T) {
	f := newForm(order.Job{}, order.Launch{})
	if draft, err := f.read(url.Values{"version": {f.Version()}, "mode": {"run"}, "tags": {","}}); err != nil || len(draft.Tags) == 0 {
		t.Errorf("got %+v, %v; want empty tags, which the client refuses", draft, err)
	}
}
