package fqcn

import (
	"slices"
	"testing"
)

func TestNames(t *testing.T) {
	for _, tc := range []struct{ name, collection, rest, bare string }{
		{"copy", "", "", "copy"},
		{"site.yml", "", "", "site.yml"},
		{"ansible.builtin.copy", Builtin, "copy", "copy"},
		{"ansible.legacy.copy", Legacy, "copy", "copy"},
		{"ansible.posix.mount", "ansible.posix", "mount", "ansible.posix.mount"},
		{"my_1.own.sub.task", "my_1.own", "sub.task", "my_1.own.sub.task"},
		{"my-own.role.v2", "", "", "my-own.role.v2"},
		{"1.2.3", "", "", "1.2.3"},
		{"a..b", "", "", "a..b"},
		{"a.b.c/d", "", "", "a.b.c/d"},
	} {
		collection, rest, ok := Split(tc.name)
		if collection != tc.collection || rest != tc.rest || ok != (tc.collection != "") || Bare(tc.name) != tc.bare {
			t.Errorf("%s: got %q, %q, %v and the bare name %q", tc.name, collection, rest, ok, Bare(tc.name))
		}
	}
}

func TestCandidates(t *testing.T) {
	for name, want := range map[string][]string{
		"x":     {"a.b.x", "c.d.x", "ansible.legacy.x"},
		"e.f.x": {"e.f.x"},
	} {
		if got := Candidates(name, []string{"a.b", "c.d"}); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}
