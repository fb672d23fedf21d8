package secret

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
)

func setOf(texts ...string) *Set {
	s := new(Set)
	for _, text := range texts {
		s.Add(text)
	}
	return s
}

func TestText(t *testing.T) {
	s := setOf("hunter2", "hunter22x", "er2abc", "pin", `a"b\c`, "{\n  first line\n  second\n}\n", " ", "")
	for text, want := range map[string]string{
		"nothing here {}":     "nothing here {}",
		"xhunter2y hunter2":   "x*y *",
		"hunter22x":           "*",
		"hunter2abc!":         "*!",
		"hunter":              "hunter",
		"pin spinning pin, 1": "* spinning *, 1",
		`a"b\c "a\"b\\c"`:     `* "*"`,
		"+  second":           "+  *",
	} {
		if got := s.Text(text); got != strings.ReplaceAll(want, "*", Mask) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestEscapedForms(t *testing.T) {
	const odd = "pä'ss\"w 😀€/\\+~&<\x01\tend"
	for name, tc := range map[string]struct{ secret, form string }{
		"to_json, a letter":    {"pässwort-SECRET-123", `p\u00e4sswort-SECRET-123`},
		"to_json":              {odd, `p\u00e4'ss\"w \ud83d\ude00\u20ac/\\+~&<\u0001\tend`},
		"ensure_ascii=false":   {odd, `pä'ss\"w 😀€/\\+~&<\u0001\tend`},
		"tojson":               {odd, `p\u00e4\u0027ss\"w \ud83d\ude00\u20ac/\\+~\u0026\u003c\u0001\tend`},
		"to_yaml":              {odd, `pä'ss\"w \U0001F600€/\\+~&<\x01\tend`},
		"to_yaml, in '":        {"#it's", `#it''s`},
		"to_yaml, folded":      {"correct horse battery", "correct horse\n    battery"},
		"folded at its start":  {"a long phrase", "a\n  long phrase"},
		"folded at two spaces": {"two  spaces\x01", "two\n  \\ spaces\\x01"},
		"PyYAML":               {odd, `p\xE4'ss\"w \U0001F600\u20AC/\\+~&<\x01\tend`},
		"quote":                {odd, "pä'\"'\"'ss\"w 😀€/\\+~&<\x01\tend"},
		"urlencode":            {odd, `p%C3%A4%27ss%22w%20%F0%9F%98%80%E2%82%AC/%5C%2B~%26%3C%01%09end`},
		"urlencode of a dict":  {odd, `p%C3%A4%27ss%22w+%F0%9F%98%80%E2%82%AC%2F%5C%2B~%26%3C%01%09end`},
		"urlencode, all ASCII": {"abc+def=", `abc%2Bdef%3D`},
		"to_json | quote":      {"it's pä", `it'"'"'s p\u00e4`},
		"to_json twice":        {"pässwort", `p\\u00e4sswort`},
		"in a longer repr":     {"it's mine", `it\'s mine`},
		"not UTF-8":            {"pass\xffword", `pass\udcffword`},
	} {
		if got := setOf(tc.secret).Text("(" + tc.form + ")"); got != "("+Mask+")" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestEvent(t *testing.T) {
	s := setOf("hunter2", "changed", "123456")
	list := []any{"x", value.DictOf("hunter2", 123456)}
	result := event.Result{
		Task: &event.Task{}, Delegate: "hunter2", Values: value.DictOf("changed", true, "list", list),
		Diff: []any{value.DictOf("after", "hunter2")},
	}
	for _, e := range []event.Event{
		event.PlayStart{Name: "hunter2"}, event.TaskDone{Result: result}, event.ItemDone{Result: result, Label: list},
		event.Retry{Result: result}, event.Included{Name: "hunter2", Label: list}, event.Notified{Handler: "hunter2"},
		event.Halted{Reason: "hunter2"}, event.Message{Text: "hunter2"}, event.Recap{Stats: result.Values},
	} {
		var parts []any
		switch e := s.Event(e, false).(type) {
		case event.TaskDone:
			parts = []any{e.Values, e.Diff, e.Delegate}
			if e.Values.At("changed") != true {
				t.Error("a result's own key was masked")
			}
		case event.ItemDone:
			parts = []any{e.Values, e.Diff, e.Label}
		case event.Retry:
			parts = []any{e.Values, e.Diff}
		case event.Included:
			parts = []any{e.Name, e.Label}
		case event.Recap:
			parts = []any{e.Stats}
		default:
			parts = []any{fmt.Sprint(e)}
		}
		if text := value.Repr(parts); strings.Contains(text, "hunter2") || strings.Contains(text, "123456") || !strings.Contains(text, Mask) {
			t.Errorf("%T: %s", e, text)
		}
	}
	if got := value.Repr(list); got != "['x', {'hunter2': 123456}]" {
		t.Errorf("masking changed the run's own value to %s", got)
	}
}

func TestError(t *testing.T) {
	err := setOf("hunter2").Error(fmt.Errorf("hunter2: %w", io.EOF))
	if err.Error() != Mask+": EOF" || !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestWatchesAreSeparate(t *testing.T) {
	outer := Watch(t.Context())
	inner := Watch(outer)
	Touch(t.Context())
	Touch(inner)
	if Touched(t.Context()) || Touched(outer) || !Touched(inner) {
		t.Errorf("none %v, outer %v, inner %v", Touched(t.Context()), Touched(outer), Touched(inner))
	}
}
