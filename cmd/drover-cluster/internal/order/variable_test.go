package order

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age/agessh"

	"github.com/drover-run/drover/internal/testenv"
)

func TestParse(t *testing.T) {
	ports := []Value{Value(`80`), Value(`443`)}
	for _, tc := range []struct {
		rules       Variable
		given, want string // want is "" for a refusal
	}{
		{Variable{}, `"3"`, `"3"`},
		{Variable{}, `{"a":[1.0]}`, `{"a":[1.0]}`},
		{Variable{Type: String}, `"1.10"`, `"1.10"`},
		{Variable{Type: String}, `" yes "`, `" yes "`},
		{Variable{Type: String}, `1.10`, ``},
		{Variable{Type: String}, `null`, ``},
		{Variable{Type: String, Required: true}, `""`, ``},
		{Variable{Type: Integer}, `" -3"`, `-3`},
		{Variable{Type: Integer}, `"9007199254740993"`, `9007199254740993`},
		{Variable{Type: Integer, Required: true}, `0`, `0`},
		{Variable{Type: Integer}, `"0644"`, ``},
		{Variable{Type: Integer}, `"3.0"`, ``},
		{Variable{Type: Integer}, `"true"`, ``},
		{Variable{Type: Integer}, `"hunter2"`, ``},
		{Variable{Type: Integer}, `""`, ``},
		{Variable{Type: Number}, `"1.5"`, `1.5`},
		{Variable{Type: Number}, `"2"`, `2`},
		{Variable{Type: Number}, `"1,5"`, ``},
		{Variable{Type: Number}, `"NaN"`, ``},
		{Variable{Type: Number}, `"1e999"`, ``},
		{Variable{Type: Boolean}, `"Yes"`, `true`},
		{Variable{Type: Boolean, Required: true}, `"off"`, `false`},
		{Variable{Type: Boolean}, `"hunter2"`, ``},
		{Variable{Type: Boolean}, `1`, ``},
		{Variable{Type: List}, `"a, 1.10"`, `["a","1.10"]`},
		{Variable{Type: List}, `"[1,2]"`, `[1,2]`},
		{Variable{Type: List}, `""`, `[]`},
		{Variable{Type: List}, `"[hunter2]"`, ``},
		{Variable{Type: List, Required: true}, `""`, ``},
		{Variable{Type: List, Choices: ports}, `"443,80"`, `[443,80]`},
		{Variable{Type: List, Choices: ports}, `[80,22]`, ``},
		{Variable{Type: List, Choices: []Value{Value(`1`)}}, `[true]`, ``},
		{Variable{Type: Dict}, `"{\"a\":1}"`, `{"a":1}`},
		{Variable{Type: Dict}, `[]`, ``},
		{Variable{Type: Integer, Choices: ports}, `"80"`, `80`},
		{Variable{Type: String, Choices: []Value{Text("a")}}, `"hunter2"`, ``},
	} {
		v := NamedVariable{"x", tc.rules}
		got, err := v.Parse(Value(tc.given))
		if string(got) != tc.want || (err != nil) != (tc.want == "") || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s as %+v: got %s, %v; want %s", tc.given, tc.rules, got, err, tc.want)
		}
		// A worker parses what the caller has parsed.
		if again, _ := v.Parse(got); err == nil && !bytes.Equal(again, got) {
			t.Errorf("%s as %+v: the second time gave %s", tc.given, tc.rules, again)
		}
	}
}

func TestCheck(t *testing.T) {
	job := Job{Name: "j", Allow: []string{Tags}, Variables: []NamedVariable{
		{"n", Variable{Type: Integer, Default: Value(`2`)}}, {"token", Variable{Type: String, Secret: true, Required: true}}, {Name: "free"},
	}}
	for launch, want := range map[string]string{
		`{"secrets":{"token":""}}`:                               `{"n":2}`,
		`{"secrets":{"token":""},"vars":{"n":"3"},"tags":["a"]}`: `{"n":3}`,
		`{}`:                                         "requires the variable token",
		`{"vars":{"token":"hunter2"}}`:               "token was sent in clear",
		`{"vars":{"tokn":"hunter2"}}`:                `did you mean "token"`,
		`{"secrets":{"token":"","free":""}}`:         "free is not a secret",
		`{"secrets":{"token":"","ansible_host":""}}`: `caller set "ansible_host"`,
		`{"diff":true}`:                              "does not allow --diff",
		`{"skip_tags":["a"]}`:                        "does not allow --skip-tags",
		`{"tags":[" "]}`:                             "cannot be a tag",
		`{"tags":[","]}`:                             "cannot be a tag",
	} {
		var l Launch
		if err := json.Unmarshal([]byte(launch), &l); err != nil {
			t.Fatal(err)
		}
		vars, err := job.Check(&l)
		got, _ := json.Marshal(vars)
		if err != nil {
			got = []byte(err.Error())
		}
		if !bytes.Contains(got, []byte(want)) || bytes.Contains(got, []byte("hunter2")) {
			t.Errorf("%s: got %s, want %s", launch, got, want)
		}
	}
}

func TestASecretOpensOnlyWhereItWasSealed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	testenv.NewKey(t, path)
	private, _ := os.ReadFile(path)
	public, _ := os.ReadFile(path + ".pub")
	workers, err := agessh.ParseIdentity(private)
	if err != nil {
		t.Fatal(err)
	}
	seal := Seal{Cluster{"default", "drover"}, "deploy", "token", "SHA256:a", string(public)}
	sealed, err := seal.Close(Text(" hunter2\n"))
	if err != nil {
		t.Fatal(err)
	}
	if v, err := seal.Open(sealed, workers); err != nil || v.String() != " hunter2\n" || !seal.Fits(sealed) {
		t.Errorf("got %q, %v", v, err)
	}
	if longer, _ := seal.Close(Text("a much longer password")); len(longer) != len(sealed) {
		t.Errorf("the lengths %d and %d tell two passwords apart", len(longer), len(sealed))
	}
	for _, change := range []func(*Seal){
		func(s *Seal) { s.Cluster.Namespace = "other" }, func(s *Seal) { s.Cluster.Queue = "other" }, func(s *Seal) { s.Job = "other" },
		func(s *Seal) { s.Variable = "other" }, func(s *Seal) { s.Signer = "SHA256:b" },
	} {
		other := seal
		change(&other)
		relabelled := bytes.Replace(sealed, seal.label(), other.label(), 1)
		for _, pasted := range [][]byte{sealed, relabelled} {
			if v, err := other.Open(pasted, workers); err == nil || other.Fits(sealed) {
				t.Errorf("%+v opened %s", other, v)
			}
		}
	}
}
