package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

var (
	engine   = lang.New(lang.Options{})
	password = vault.NewSecret("", "pw")
	keys     = &vault.Keyring{Secrets: []vault.Secret{password}}
)

func encrypt(t *testing.T, plain string) string {
	t.Helper()
	data, err := vault.Encrypt([]byte(plain), password)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// evaluate gives a text's value or its error, where x is 7.
func evaluate(t *testing.T, r *Reader, name, text string) string {
	n, err := r.Parse([]byte(text), name)
	if err != nil {
		return err.Error()
	}
	v, err := engine.Eval(t.Context(), n.Value(), vars.Layer{"x": {Value: 7}})
	if err != nil {
		return err.Error()
	}
	return value.Repr(v)
}

func TestValues(t *testing.T) {
	sealed := fmt.Sprintf("%q", encrypt(t, "{{ x }}"))
	for _, tc := range []struct{ name, text, want string }{
		{"a.yml", `[" {{ x }}", !unsafe "{{ x }}", !expr x + 1, !expr 2]`, `[' 7', '{{ x }}', 8, 2]`},
		{"a.yml", `[&a ["{{ x }}"], !unsafe {k: *a}, *a]`, `[[7], {'k': ['{{ x }}']}, [7]]`},
		{"a.yml", `[&a !unsafe {k: "{{ x }}"}, {<<: *a}]`, `[{'k': '{{ x }}'}, {'k': '{{ x }}'}]`},
		{"a.yml", "!vault " + sealed, `'{{ x }}'`},
		{"a.json", "{\n\t\"b\": 1e3, \"a\": [\"\\ud83d\\ude00\", null, \"{{ x }}\"]\n}", `{'b': 1000.0, 'a': ['😀', None, 7]}`},
		{"a.json", `[{"__ansible_unsafe": "{{ x }}"}, {"__ansible_vault": ` + sealed + `}]`, `['{{ x }}', '{{ x }}']`},
		{"a.toml", "z = \"{{ x ?? 1 }}\"\nn = \"{{ nil }}\"\nt = 10:30:00", `{'z': 7, 'n': None, 't': '10:30:00'}`},
		{"a.TOML", "a = { raw = '{{ x }}' }\nb = { vault = " + sealed + " }", `{'a': '{{ x }}', 'b': '{{ x }}'}`},
		{"a.toml", "a = { vault = 'prod' }\n[[t]]\nraw = 'echo {{ x }}'", `{'a': {'vault': 'prod'}, 't': [{'raw': 'echo 7'}]}`},
		{"a.toml", "a = [2024-01-02, 2024-01-02T03:04:05]", `{'a': [datetime.date(2024, 1, 2), datetime.datetime(2024, 1, 2, 3, 4, 5)]}`},
		{"a.toml", "a = '''\none\ntwo'''\n", `{'a': 'one\ntwo'}`},
		{
			"a.toml",
			"[[p]]\nz = 1\na = [{ y = 1, b = 2 }, {\n b = 3,\n y.q = 4,\n y.c = [[], [5]],\n}]\n[[p.t]]\nk = 1\n[[p]]\na = 2\nz = 3\n[[p.t]]\n[p.t.v]\nk = 2\n",
			`{'p': [{'z': 1, 'a': [{'y': 1, 'b': 2}, {'b': 3, 'y': {'q': 4, 'c': [[], [5]]}}], 't': [{'k': 1}]}, {'a': 2, 'z': 3, 't': [{'v': {'k': 2}}]}]}`,
		},
	} {
		for _, text := range []string{tc.text, "\ufeff" + strings.ReplaceAll(tc.text, "\n", "\r\n")} {
			if got := evaluate(t, NewReader(engine, keys, nil), tc.name, text); got != tc.want {
				t.Errorf("%q:\n got %s\nwant %s", text, got, tc.want)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	for _, tc := range []struct{ name, text, place, cause string }{
		{"a.yml", "\na: !vault " + fmt.Sprintf("%q", encrypt(t, "s")), "a.yml:2", "no vault password"},
		{"a.yml", "a: !vault [1]", "a.yml:1", "encrypt_string"},
		{"a.yml", "a: !expr [1]", "a.yml:1", "quote"},
		{"a.json", "{\n\"a\": 1\n\"b\": 2}", "a.json:3", "invalid"},
		{"a.toml", "a = 1\na = 2", "a.toml:2", "each key once"},
		{"a.toml", "\na = {{ b }}", "a.toml:2", "template in quotes"},
		{"a.toml", "a = []\n[a.b]", "a.toml:", "once"},
		{"a.toml", "a.b = 1\na = 2", "a.toml:", "once"},
		{"a.toml", "a = [1]\na = [2]", "a.toml:", "once"},
		{"a.toml", "a: 1", "a.toml:1", "not name: value"},
		{"a.toml", "[[t]]\n[[t]]\nb = [\n 1,\n { c = '{{ nope }}' },\n]", "a.toml:5", "nope"},
		{"a.toml", "a = " + strings.Repeat("[", 600) + strings.Repeat("]", 600), "a.toml:1", "nest"},
		{"a.toml", "a = " + strings.Repeat("[", 5_000_000), "a.toml:1", "nest"},
		{"a.toml", strings.Repeat("a.", 1_000_000) + "a = 1", "a.toml:1", "nest"},
	} {
		got := evaluate(t, NewReader(engine, nil, nil), tc.name, tc.text)
		if !strings.Contains(got, tc.place) || !strings.Contains(got, tc.cause) {
			t.Errorf("%.40q: got %.200s; want %s and %q", tc.text, got, tc.place, tc.cause)
		}
	}
}

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFileIsParsedOncePerVersion(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "v.yml")
	var warnings []string
	r := NewReader(engine, nil, func(text string) { warnings = append(warnings, text) })
	if _, err := r.File(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	for _, step := range []struct {
		text string
		want int
	}{{"a: 1\na: 2", 2}, {"", 2}, {"a: 33", 33}} {
		if step.text != "" {
			write(t, dir, map[string]string{"v.yml": step.text})
		}
		if layer, err := r.Vars(path); err != nil || layer["a"].Value != step.want {
			t.Errorf("got %v, %v; want %d", layer, err, step.want)
		}
	}
	if want := path + `:2: duplicate key "a" replaces the one on line 1`; len(warnings) != 1 || warnings[0] != want {
		t.Errorf("got %q, want only %q", warnings, want)
	}
}

func TestVarsAt(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, map[string]string{
		"web/b.toml": "v = 'b'", "web/a": "v: a", "web/c/d.yaml": encrypt(t, "v: d"), "web/empty.yml": "---\n", "web.yml": "v: hidden",
		"web/.e.yml": "[", "web/f.yml~": "[", "web/README.md": "[", "db.json": `{"v": "j"}`, "bad.yml": "- 1", "loop/a.yml": "",
	})
	if err := os.Symlink(".", filepath.Join(dir, "loop/again")); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"web": "a b d", "db": "j", "none": "", "bad": "not a list", "loop": "links to a folder"} {
		stack, err := NewReader(engine, keys, nil).VarsAt(dir, name)
		var got []string
		for _, layer := range stack {
			v, err := engine.Eval(t.Context(), layer["v"].Value, layer)
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, value.Str(v))
		}
		if err == nil && strings.Join(got, " ") != want || err != nil && (want == "" || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}

func FuzzTOML(f *testing.F) {
	f.Add("a.b = [1, {c = 2}]\n[[t]]\nd = {raw = 'x'}\n[t.u]\n[[t]]\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := NewReader(nil, nil, nil).Parse([]byte(text), "a.toml"); err != nil && !strings.HasPrefix(err.Error(), "a.toml") {
			t.Errorf("the error has no place: %v", err)
		}
	})
}
