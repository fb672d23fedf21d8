package winpath

import "testing"

func TestJoin(t *testing.T) {
	for _, tc := range [][3]string{
		{`C:\a`, "b/c", `C:\a\b\c`},
		{`C:\`, "b", `C:\b`},
		{`C:`, "b", `C:\b`},
		{`C:/a/`, `b\c`, `C:/a/b/c`},
		{`\\?\C:\a`, "b/c", `\\?\C:\a\b\c`},
		{`\\host\c$\`, "b", `\\host\c$\b`},
		{`C:\a\`, "", `C:\a\`},
	} {
		if got := Join(tc[0], tc[1]); got != tc[2] {
			t.Errorf("Join(%s, %s) = %s, want %s", tc[0], tc[1], got, tc[2])
		}
	}
}

func TestPredicates(t *testing.T) {
	for name, tc := range map[string]struct {
		holds   func(string) bool
		yes, no []string
	}{
		"IsRoot": {IsRoot,
			[]string{`C:\`, `c:`, `\`, `/`, `C:\.`, `C:\..\`, `\\host\share`, `\\host\share\`, `\\?\C:\`, `\\?\UNC\host\share`},
			[]string{`C:\a`, `a`, `\a`, `C:\.git`, `\\host\share\a`, `\\?\C:\a`}},
		"Check": {func(path string) bool { return Check(path) == nil },
			[]string{`C:\a [1]\é`, `\\?\C:\a`, `\\host\c$\a`, `C:\$Recycle.Bin`, `a:stream`, `app.exe:Zone.Identifier`},
			[]string{"", " ", `C:\a\*`, `C:\a?`, `"C:\a"`, "C:\temp", `HKLM:\Software`, `env:PATH`}},
		"ValidName": {ValidName,
			[]string{"a.txt", ".git", "[1] é", "console", "com0", "com10"},
			[]string{"", "a.", "a ", "a:b", `a\b`, "a*", "nul", "Aux.c", "COM1", "a\n"}},
	} {
		for want, texts := range map[bool][]string{true: tc.yes, false: tc.no} {
			for _, text := range texts {
				if tc.holds(text) != want {
					t.Errorf("%s(%q) is not %v", name, text, want)
				}
			}
		}
	}
}
