package yamldata

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/value"
)

// The library's tests compare Encode's very bytes with Ansible's.

func TestEncodeLiteral(t *testing.T) {
	v := value.DictOf("lines", "a\nb\n", "word", "c", "padded", "a \nb")
	const want = "lines: |\n  a\n  b\nword: c\npadded: \"a \\nb\"\n"
	if got, err := Encode(v, Options{Literal: true}); got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestEncodeReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Split("a|word| | |\n|'|\"|: | #|-|é|\t|yes|1|,|[|~|\\", "|")
	text := func() string {
		var b strings.Builder
		for range random.IntN(8) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	for range 1000 {
		v := value.DictOf(text(), []any{text(), value.DictOf(text(), text()), []any{text(), 1.5, nil}})
		o := Options{Indent: random.IntN(5), Width: random.IntN(30), Layout: Layout(random.IntN(3)), Literal: random.IntN(2) == 0}
		encoded, err := Encode(v, o)
		if err != nil {
			t.Fatal(err)
		}
		if back, err := Decode([]byte(encoded)); err != nil || !value.Equal(back, v) {
			t.Fatalf("%s with %+v gave\n%s\nwhich reads as %s, %v", value.Repr(v), o, encoded, value.Repr(back), err)
		}
	}
}
