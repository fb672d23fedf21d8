package web

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/drover-run/drover/runtime"
)

func TestALongDiffIsShownWhole(t *testing.T) {
	var diff strings.Builder
	for i := range 2*linesShown + 50 {
		fmt.Fprintf(&diff, "+line %d\n", i)
	}
	var review runtime.Review
	err := json.Unmarshal(fmt.Appendf(nil, `{"steps": [
		{"task": "Write", "kind": "certain", "hosts": ["a"], "changes": [{"what": "edit", "path": "/f", "diff": %q}]},
		{"task": "Decide", "kind": "at_apply", "hosts": ["a", "b"]}]}`, diff.String()), &review)
	if err != nil {
		t.Fatal(err)
	}
	p := layOut(&review)
	var shown strings.Builder
	for _, c := range p.cards("") {
		if len(c.Lines) > linesShown {
			t.Errorf("a card has %d lines", len(c.Lines))
		}
		for _, l := range c.Lines {
			fmt.Fprintln(&shown, l.Text)
		}
	}
	if shown.String() != "edit /f\n"+diff.String() {
		t.Errorf("the cards show:\n%s", &shown)
	}
	if cards := p.cards("b"); len(cards) != 1 || !strings.Contains(cards[0].Caveat, "do anything") {
		t.Errorf("the cards of b are %+v", cards)
	}
}
