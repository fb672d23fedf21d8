package acl

import "testing"

func TestEntry(t *testing.T) {
	for _, tc := range []struct {
		state, entry, want string
		inherited          bool
	}{
		{"present", "U:joe:rw", "user:joe:rw", false},
		{"present", "default:m::r", "mask::r", true},
		{"absent", "g:staff:r", "group:staff", false},
		{"absent", "d:u:joe", "user:joe", true},
		{"present", "u:joe", "", false},
		{"present", "x:joe:r", "", false},
		{"absent", "d:u:joe:r", "", true},
		{"query", "u:joe:r", "", false},
	} {
		a := acl{state: tc.state, entry: tc.entry, mask: "default"}
		if got, err := a.settle(); got != tc.want || (err != nil) != (tc.want == "") || a.inherited != tc.inherited {
			t.Errorf("%s %s: got %q, %v, %v", tc.state, tc.entry, got, a.inherited, err)
		}
	}
}

func TestOneFileDecidesForATree(t *testing.T) {
	for test, want := range map[string]bool{"": false, "d: *,*\nd/a: *,*\n": false, "d: *,*\nd/a: u::rw-,g::r--,o::r--,*\n": true} {
		if got := wouldChange(test); got != want {
			t.Errorf("%q: got %v", test, got)
		}
	}
}
