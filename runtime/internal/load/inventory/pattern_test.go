package inventory

import (
	"fmt"
	"strings"
	"testing"
)

const fleet = `solo
[web]
web[08:11]
[db]
db-[a:c]
[live]
db-b
web10
web08
[stack:children]
later
web
db
[later]
fe80::1
10.0.0.[1:2]:2200
x.example.com
[empty]
`

// The answers are ansible-core 2.20's.
func TestMatch(t *testing.T) {
	i := mustLoad(t, "-- hosts --\n"+fleet, "hosts")
	for _, tc := range []struct{ pattern, want string }{
		{"all", "solo db-b web10 web08 web09 web11 db-a db-c fe80::1 10.0.0.1 10.0.0.2 x.example.com"},
		{"*", "solo db-b web10 web08 web09 web11 db-a db-c fe80::1 10.0.0.1 10.0.0.2 x.example.com"},
		{"stack", "web08 web09 web10 web11 db-a db-b db-c fe80::1 10.0.0.1 10.0.0.2 x.example.com"},
		{"web:db", "web08 web09 web10 web11 db-a db-b db-c"},
		{"db web", "db-a db-b db-c web08 web09 web10 web11"},
		{"live,db", "db-b web10 web08 db-a db-c"},
		{"!stack", "solo"},
		{"&live:!web08:web:db", "web10 db-b"},
		{"web[1:2]", "web09 web10"},
		{"web[2:]", "web10 web11"},
		{"web[:1]", ""},
		{"web[-1]", "web11"},
		{"web[0]", "web08"},
		{"web[1-2]", "web09 web10"},
		{"web[0:0]", "web08"},
		{"web[2:99]", "web10 web11"},
		{"web[9:]", ""},
		{"web[1:2]:db[0]", "web09 web10 db-a"},
		{"li*", "db-b web10 web08"},
		{"~web1[01]", "web10 web11"},
		{"~eb", ""},
		{"*.com", "x.example.com"},
		{"db-[!b]", "db-a db-c"},
		{"db-[ab]", "db-a db-b"},
		{"web0?", "web08 web09"},
		{"fe80::1", "fe80::1"},
		{"later,!fe80::1", "10.0.0.1 10.0.0.2 x.example.com"},
		{"10.0.0.*", "10.0.0.1 10.0.0.2"},
		{"localhost", "localhost"},
		{"127.0.0.1,solo", "localhost solo"},
		{"empty", ""},
		{"ungrouped", "solo"},
		{" web08 , solo ,", "web08 solo"},
		{"all:!live:&web", "web09 web11"},
		{"web:!web:web08", ""},
		{"l*[0]", "db-b"},
		{"web:22", ""},
	} {
		if got := match(i, tc.pattern); got != tc.want {
			t.Errorf("%q: got %q, want %q", tc.pattern, got, tc.want)
		}
	}
	for pattern, want := range map[string]string{"web[9]": "out of range", "web[-9]": "out of range", "~(": "invalid host pattern"} {
		if got := match(i, pattern); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", pattern, got, want)
		}
	}
}

func TestMismatch(t *testing.T) {
	i := mustLoad(t, "-- hosts --\n"+fleet, "hosts")
	var warnings []string
	i.options.Warn = func(text string) { warnings = append(warnings, text) }
	for _, pattern := range []string{"empty", "stakc", "solo:!stakc"} {
		match(i, pattern)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], `did you mean "stack"`) {
		t.Errorf("got warnings %q", warnings)
	}
	i.options.Mismatch = "error"
	if _, err := i.Match("stakc"); err == nil {
		t.Error("a mismatch is no error")
	}
}

func TestLimit(t *testing.T) {
	i := mustLoad(t, "-- retry --\n\ufeffweb11\r\n\r\ndb-a\r\n-- blank --\n-- hosts --\n"+fleet, "hosts")
	for limit, want := range map[string]string{
		"":             "web08 web09 web10 web11 localhost",
		"live":         "web08 web10",
		"@retry,web09": "web09 web11",
		"!live":        "web09 web11",
		"localhost":    "localhost",
	} {
		if err := i.Limit(limit); err != nil || match(i, "web,localhost") != want {
			t.Errorf("%q: got %q, %v; want %q", limit, match(i, "web,localhost"), err, want)
		}
	}
	for limit, want := range map[string]string{"nope": "leaves no hosts", "@blank": "leaves no hosts", ",": "leaves no hosts", "@gone": "cannot read"} {
		if err := i.Limit(limit); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", limit, err, want)
		}
	}
}
