package glob

import "testing"

func TestMatch(t *testing.T) {
	for _, tc := range []struct {
		pattern, name string
		want          bool
	}{
		{"nginx", "nginx", true},
		{"nginx", "nginx-core", false},
		{"ansible_eth[0-2]", "ansible_eth1", true},
		{"eth[!0]", "eth0", false},
		{"eth[^0]", "eth0", true},
		{"1.2*", "1.2/3", true},
		{`a\*`, `a\b`, true},
		{"a[", "a[", true},
		{"a[", "ab", false},
	} {
		if got := Match(tc.pattern, tc.name); got != tc.want {
			t.Errorf("Match(%q, %q) = %v", tc.pattern, tc.name, got)
		}
	}
}
