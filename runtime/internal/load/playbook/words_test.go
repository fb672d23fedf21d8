package playbook

import (
	"slices"
	"testing"

	"github.com/drover-run/drover/runtime/internal/lang"
)

// The answers in these two tables are ansible-core's.

func TestSplitPairs(t *testing.T) {
	for text, want := range map[string][]Pair{
		`a=1 b="x y" c='p"q' d={{ x | f("a b") }}`: {{"a", "1"}, {"b", "x y"}, {"c", `p"q`}, {"d", `{{ x | f("a b") }}`}},
		`a="l1\nl2\t\u00e9\x41"`:                   {{"a", "l1\nl2\téA"}},
		`regexp=^\s(\w+)\1 line=\\1\d`:             {{"regexp", `^\s(\w+)\1`}, {"line", `\1\d`}},
		`a="say \"hi\"" b='it\'s'`:                 {{"a", `say "hi"`}, {"b", "it's"}},
		"a= b==c\nc=\"\\101\"\n":                   {{"a", ""}, {"b", "=c"}, {"c", `\101`}},
		"a=1 \\\n  b=2":                            {{"a", "1"}, {"b", "2"}},
		`a=x\=y b="x"y"z" c=C:\new\dir\\`:          {{"a", `x\=y`}, {"b", `x"y"z`}, {"c", "C:\new\\dir\\"}},
		"a=1\tb=2":                                 {{"a", "1\tb=2"}},
		`a="x\\"`:                                  nil,
		`a="x" "y"`:                                nil,
	} {
		if got, err := SplitPairs(text); (err != nil) != (want == nil) || err == nil && !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestCommandLines(t *testing.T) {
	for _, tc := range []struct{ text, command, chdir string }{
		{"echo a=b chdir=/x  c", "echo a=b c", "/x"},
		{"chdir=/x\nmake\n", "make\n", "/x"},
		{`make chdir="a b"`, "make", "a b"},
		{`echo "chdir=/x" "a\n" {} \;`, `echo "chdir=/x" "a\n" {} \;`, ""},
		{"  a\n  b\n\nc  ", "  a\n  b\n\nc  ", ""},
		{"a \\\n  b \\\n c\nd", "a  b c\nd", ""},
		{"echo \"a \\\n b\"", "echo \"a \\\n b\"", ""},
		{"cat <<E\n x \\\n  y\nE\n", "cat <<E\nx  y\nE\n", ""},
		{`grep "a\=b"`, `grep "a=b"`, ""},
	} {
		pairs, command, err := splitArguments(tc.text, lang.Jinja, true)
		if err != nil || command != tc.command || tc.chdir != "" && !slices.Equal(pairs, []Pair{{"chdir", tc.chdir}}) || tc.chdir == "" && pairs != nil {
			t.Errorf("%q: got %q, %q, %v", tc.text, command, pairs, err)
		}
	}
}

func TestTOMLScriptsAreKeptAsWritten(t *testing.T) {
	const script = "# it's\ncat <<E\n x \\\n a\\=b\nE\n"
	if _, got, err := splitArguments(script, lang.Expr, true); got != script || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
