package pyjson

import (
	"strings"
	"testing"
)

// The wanted texts are those of Python's json.dumps(json.loads(in), ...).
func TestRoundTrip(t *testing.T) {
	for _, tc := range []struct {
		in   string
		o    Options
		want string
	}{
		{` {"b":1,"a":[1.0,1e2,-0,1E-7,null,true],"b":2} `, Options{}, `{"b": 2, "a": [1.0, 100.0, 0, 1e-07, null, true]}`},
		{`[NaN,Infinity,-Infinity,1e999]`, Options{}, `[NaN, Infinity, -Infinity, Infinity]`},
		{`"\u00e9\ud83d\ude00\/\n\u001f<"`, Options{}, `"é😀/\n\u001f<"`},
		{"\"é😀\x7f\"", Options{EnsureASCII: true}, `"\u00e9\ud83d\ude00\u007f"`},
		{`"\udce9"`, Options{}, `"\udce9"`},
		{`{"b":[],"a":{"c":[{}]}}`, Options{Indent: 1, SortKeys: true}, "{\n \"a\": {\n  \"c\": [\n   {}\n  ]\n },\n \"b\": []\n}"},
		{`[1,2]`, Options{Lines: true}, "[\n1,\n2\n]"},
		{`{"a":[1,2]}`, Options{Comma: ",", Colon: ":"}, `{"a":[1,2]}`},
	} {
		v, err := Decode([]byte(tc.in))
		if err != nil {
			t.Errorf("%s: %v", tc.in, err)
		}
		if got, err := Encode(v, tc.o); got != tc.want {
			t.Errorf("%s: got %s, %v; want %s", tc.in, got, err, tc.want)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	for in, want := range map[string]string{
		``:                        "line 1, column 1: expected a value",
		"[1,\n]":                  "line 2, column 1: expected a value",
		`{"a":1,}`:                "expected a key",
		`{"a" 1}`:                 "expected :",
		`[1 2]`:                   "expected , or ]",
		`01`:                      "more text follows",
		`1.`:                      "expected a digit",
		`"a`:                      "never closed",
		`"\x"`:                    "invalid escape",
		"\"\n\"":                  "control character",
		strings.Repeat("9", 5000): "16384 bits",
		strings.Repeat("[", 2000): "nests more than",
	} {
		if _, err := Decode([]byte(in)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", in, err, want)
		}
	}
}
