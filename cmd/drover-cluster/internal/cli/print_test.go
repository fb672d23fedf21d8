package cli

import "testing"

func TestLinesStayIndentedTextAndKeepACaretsColumn(t *testing.T) {
	got := lines("no such variable\n  in: {{ x }}\n         ^\r\nsucceeded\x1b[2J")
	if want := "no such variable\n  in: {{ x }}\n         ^\n  succeeded\\u001b[2J"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
