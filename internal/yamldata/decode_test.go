package yamldata

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/value"
)

// The answers are ansible-core 2.20's.
func TestDecode(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "None",
		"# only a comment":                   "None",
		"[yes, No, on, OFF, True]":           "[True, False, True, False, True]",
		`[y, n, yEs, "yes"]`:                 "['y', 'n', 'yEs', 'yes']",
		"[~, null, NULL, nULL]":              "[None, None, None, 'nULL']",
		"[0644, 0x1F, 0b101, 1_000, +7, 0_]": "[420, 31, 5, 1000, 7, 0]",
		"[089, 0o17, 8080:80, 22:22, -1:00]": "['089', '0o17', '8080:80', 1342, -60]",
		"[1.10, 1., .5, -.5, ._, 1:30.5]":    "[1.1, 1.0, 0.5, '-.5', '._', 90.5]",
		"[1e3, 1.0e3, 1.0e+3, -.inf, .NaN]":  "['1e3', '1.0e3', 1000.0, -inf, nan]",
		"18446744073692774399":               "18446744073692774399",
		"2024-1-2":                           "'2024-1-2'",
		`[!!str 12, !!int "1", !!float 1, !!bool yEs, !!binary aGk=, ! 12]`: "['12', 1, 1.0, True, 'hi', 12]",
		"{on: 1, 2: two}":                          "{True: 1, 2: 'two'}",
		"{a: 1, b: 2, a: 3}":                       "{'a': 3, 'b': 2}",
		"[x:1, {b:1}, http://x?y]":                 "['x:1', {'b:1': None}, 'http://x?y']",
		"a:\tb":                                    "{'a': 'b'}",
		"\ufeffa: |\r\n  x\r\n  y\r\n":             `{'a': 'x\ny\n'}`,
		"{'<<': 1}":                                "{'<<': 1}",
		"[&a {a: 1, b: 2}, {b: 3, <<: *a}]":        "[{'a': 1, 'b': 2}, {'a': 1, 'b': 3}]",
		"{q: 1, <<: [{a: 1, c: 1}, {b: 2, c: 2}]}": "{'b': 2, 'c': 1, 'a': 1, 'q': 1}",
	} {
		if v, err := Decode([]byte(text)); err != nil || value.Repr(v) != want {
			t.Errorf("%q: got %s, %v; want %s", text, value.Repr(v), err, want)
		}
	}
}

func TestDecodeTimes(t *testing.T) {
	for text, want := range map[string]string{
		"2024-02-29":            "2024-02-29",
		"2024-02-29T01:02:03":   "2024-02-29 01:02:03",
		"2024-02-29 01:02:03Z":  "2024-02-29 01:02:03+00:00",
		"2024-1-2 3:04:05.1 -5": "2024-01-02 03:04:05.100000-05:00",
	} {
		v, err := Decode([]byte(text))
		if _, ok := v.(value.Time); !ok || value.Str(v) != want {
			t.Errorf("%q: got %s, %v; want %s", text, value.Repr(v), err, want)
		}
	}
}

func TestDecodeAll(t *testing.T) {
	if docs, err := DecodeAll([]byte("a\n---\n---\n[1]\n")); err != nil || value.Repr(docs) != "['a', None, [1]]" {
		t.Errorf("got %s, %v", value.Repr(docs), err)
	}
}

func TestParseErrors(t *testing.T) {
	bomb, chain := "- &a0 [x, x]\n", "- &a0 [x]\n"
	for i := 1; i <= MaxDepth; i++ {
		bomb += fmt.Sprintf("- &a%d [*a%d, *a%[2]d]\n", i, i-1)
		chain += fmt.Sprintf("- &a%d [*a%d]\n", i, i-1)
	}
	for text, want := range map[string][2]string{
		"a: 1\nb: {{ x }}\n":          {"f:2:", "quote a value that starts with {{"},
		"a: 1\nb: {{ x }}/y\n":        {"f:2:", "quote a value that starts with {{"},
		"- {{ x }} y\n":               {"f:1:", "quote a value that starts with {{"},
		"a:\n\tb: 1\n":                {"f:2:", "no tabs"},
		"a: 1\nb: echo x: y\n":        {"f:2:", `holds ": "`},
		"a: 1\nwhen: 'x' in y\n":      {"f:2:", "other kind of quotes"},
		"a: \"\\d\"\n":                {"f:1:", "single quotes"},
		"a: 1\nb: *.txt\n":            {"f:2:", "starts with *"},
		"a: 1\nb: *nope\n":            {"f:2:", "anchor"},
		"a: 'x\nb: 1\n":               {"f:", "starts on line 1"},
		"a:\n  b: 1\n c: 2\n":         {"f:3:", "indentation"},
		"a: 1\nb: caf\xe9\n":          {"f:2:", "UTF-8"},
		"a: 1\n---\nb: 2\n":           {"f:3:", "second YAML document"},
		"a: !foo x":                   {"f:1:", "unknown YAML tag !foo"},
		"a: !!set {x}":                {"f:1:", "!!set is not supported"},
		"a: 2024-02-30":               {"f:1:", "not a valid timestamp"},
		"a: 0x_":                      {"f:1:", "not a valid int"},
		"a: {<<: 1}":                  {"f:1:", "merges a map"},
		"a: &a [*a]":                  {"f:1:", "inside the value"},
		bomb:                          {"f:", "aliases expand"},
		chain:                         {"f:", "nest deeper"},
		strings.Repeat("[", 1000000):  {"f:1:", "nest deeper"},
		strings.Repeat("- ", 1000000): {"f:1:", "nest deeper"},
	} {
		_, err := Parser{File: "f"}.Parse([]byte(text))
		if got := fmt.Sprint(err); !strings.HasPrefix(got, want[0]) || !strings.Contains(got, want[1]) {
			t.Errorf("%.40q: got %v; want %q", text, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("a: &x [1, 0x1F, 1:2.5, 2024-01-02]\nb: {<<: {c: *x}, d: !!binary aGk=}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Decode([]byte(text)); err != nil && !strings.HasPrefix(err.Error(), unnamed) {
			t.Errorf("the error has no place: %v", err)
		}
	})
}
