package pyini

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/problem"
)

// read returns all that a file says, or its error, as one line.
func read(d Dialect, text string) string {
	f, err := d.Parse("f", text)
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		return fmt.Sprintf("%d: %v", p.Pos.Line, p.Cause)
	}
	var words []string
	for _, name := range slices.Sorted(f.Sections()) {
		options, _ := f.Options(name)
		if name != shared || len(options) > 0 {
			words = append(words, "["+name+"]")
		}
		for _, o := range options {
			if o.Bare {
				words = append(words, o.Key)
			} else {
				words = append(words, fmt.Sprintf("%s=%q", o.Key, o.Value))
			}
		}
	}
	return strings.Join(words, " ")
}

var cases = []struct {
	dialect    Dialect
	text, want string
}{
	{Dialect{}, "# c\n[s] x\nA = 1 ; d\nb: c=d\ne=", `[s] a="1 ; d" b="c=d" e=""`},
	{Dialect{}, "[s]\na =\n one\n\n ; c\n\t[two]\n\n\nb=1", `[s] a="\none\n\n[two]" b="1"`},
	{Dialect{}, "[s]\n  a=1\n  b=2\n   c=3\n d=4", `[s] a="1" b="2\nc=3" d="4"`},
	{Dialect{}, "[s]\n\u00a0a=1\x1f\n b=2", `[s] a="1" b="2"`},
	{Dialect{}, "[s]\nc=3\nb=own\n[DEFAULT]\na=1\n[DEFAULT]\nb=2", `[DEFAULT] a="1" b="2" [s] a="1" b="own" c="3"`},
	{Dialect{}, "[ S ]\n[a]b]\n[default]\nk=v", `[ S ] [a]b] [default] k="v"`},
	{Dialect{}, "\na=1", "2: this line is in no section"},
	{Dialect{}, "[s]\na", "2: this line is neither a [section] nor key=value"},
	{Dialect{}, "[s]\n[]", "2: this line is neither a [section] nor key=value"},
	{Dialect{}, "[s]\na=1\nA=2", "3: [s] a is already set on line 2"},
	{Dialect{}, "[s]\n[s]", "2: the section [s] occurs twice"},
	{Dialect{ExactKeys: true}, "[s]\na=1\nA=2", `[s] a="1" A="2"`},
	{Dialect{BareKeys: true}, "[s]\nskip it\na=", `[s] skip it a=""`},
	{Dialect{BareKeys: true}, "[s]\n=1", "2: this line is neither a [section] nor key=value"},
	{Dialect{FirstSection: "p"}, "a.b=c d", `[p] a.b="c d"`},
	{Dialect{InlineComments: true}, "[s] ; [t]\na=1;2 # 3\t; 4\n 5 ;6", `[s] a="1;2 # 3\n5"`},
	{Dialect{LooseSections: true}, "[ S ] # [t]\na=1\n[Default]\nb=2\n[s]\nc=3", `[DEFAULT] b="2" [s] b="2" a="1" c="3"`},
	{Dialect{LooseSections: true}, "[s]\na=1\n[S]\na=2", "4: [s] a is already set on line 2"},
}

func TestParse(t *testing.T) {
	for _, tc := range cases {
		if got := read(tc.dialect, tc.text); got != tc.want {
			t.Errorf("%q:\n got %s\nwant %s", tc.text, got, tc.want)
		}
	}
}

// FuzzParse checks that line ends and comments change nothing, and that a file which is
// written out again from what was read says the same.
func FuzzParse(f *testing.F) {
	for _, tc := range cases {
		d := tc.dialect
		f.Add(tc.text, d.InlineComments, d.BareKeys, d.ExactKeys, d.LooseSections)
	}
	f.Fuzz(func(t *testing.T, text string, inline, bare, exact, loose bool) {
		d := Dialect{InlineComments: inline, BareKeys: bare, ExactKeys: exact, LooseSections: loose}
		want := read(d, text)
		same := func(how, other string) {
			if got := read(d, other); got != want {
				t.Fatalf("%s, as %q:\n got %s\nwant %s", how, other, got, want)
			}
		}
		same("with CRLF", strings.ReplaceAll(text, "\n", "\r\n"))
		file, err := d.Parse("f", text)
		if err != nil {
			return
		}
		same("with comments", strings.ReplaceAll(text, "\n", "\n  # [a] b=c\n"))
		var out strings.Builder
		for name, s := range file.sections {
			fmt.Fprintf(&out, "[%s]\n", name)
			for _, o := range s.options {
				if strings.HasPrefix(o.Key, "[") {
					return // with its value, it may come to look like a header
				}
				if out.WriteString(o.Key); !o.Bare {
					out.WriteString("=" + strings.ReplaceAll(o.Value, "\n", "\n\t"))
				}
				out.WriteString("\n")
			}
		}
		same("written out", out.String())
	})
}
