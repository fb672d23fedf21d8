package confine

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestPaths(t *testing.T) {
	paths := Paths{"/etc/nginx/**", "/etc/cron.d/app-*.conf", "/srv/*/www/**", "/odd/[a]?"}
	for name, want := range map[string][2]bool{ // held, and with all below it
		"/etc/nginx":                 {true, true},
		"/etc/nginx/a/.b":            {true, true},
		"/etc/nginx.conf":            {},
		"/etc/NGINX":                 {},
		"/etc":                       {},
		"/":                          {},
		"/etc/cron.d/app-.conf":      {true, false},
		"/etc/cron.d/app-a/b.conf":   {},
		"/etc/cron.d/app-a.conf/b":   {},
		"/etc/cron.d/app-a.conf.bak": {},
		"/srv/a/www/b":               {true, true},
		"/srv/a/b/www":               {},
		"/odd/[a]?":                  {true, false},
		"/odd/ab":                    {},
	} {
		if got := [2]bool{paths.Hold(name), paths.HoldTree(name)}; got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
	if !(Paths{"/**"}).HoldTree("/") || (Paths{"/a*a"}).Hold("/a") || Paths(nil).Hold("/") {
		t.Error("the root, an overlap or an empty list is misjudged")
	}
}

func TestACoveredPatternHoldsNoOtherPath(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	random := func(names ...string) (text string) {
		for range 1 + r.IntN(2) {
			text += "/" + names[r.IntN(len(names))]
		}
		return text
	}
	pattern := func() string { return random("a", "ab", "*", "a*", "*b", "a*b") + strings.Repeat("/**", r.IntN(2)) }
	covered := 0
	for range 20_000 {
		wide, narrow, name := Paths{pattern()}, pattern(), random("a", "b", "ab", "aab", "*", "**")
		if wide.Cover(narrow) && (Paths{narrow}).Hold(name) {
			if covered++; !wide.Hold(name) {
				t.Fatalf("%s covers %s, and lacks %s", wide, narrow, name)
			}
		}
	}
	if covered < 100 {
		t.Errorf("only %d cases were tried", covered)
	}
}

func TestCommands(t *testing.T) {
	commands := Commands{{"nginx", "-t"}, {"systemctl", "reload", "*"}}
	for argv, want := range map[string]bool{
		"nginx,-t":                  true,
		"nginx":                     false,
		"nginx,-t,-c":               false,
		"nginx -t":                  false,
		"/tmp/nginx,-t":             false,
		"systemctl,reload,a b":      true,
		"systemctl,reload,a,b":      false,
		"systemctl,reload,":         false,
		"systemctl,reload,--root=/": false,
		"systemctl,reload,+x":       false,
	} {
		if got := commands.Allow(strings.Split(argv, ",")); got != want {
			t.Errorf("%s: got %v", argv, got)
		}
	}
}
