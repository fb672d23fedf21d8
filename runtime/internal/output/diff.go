package output

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/event"
)

func (f format) diff(r event.Result) {
	if r.Diff == nil || r.Status != event.Changed {
		return
	}
	diffs, isList := value.List(r.Diff)
	if !isList {
		diffs = []any{r.Diff}
	}
	for _, diff := range diffs {
		if d, ok := diff.(value.Dict); ok {
			f.oneDiff(d)
		}
	}
}

func (f format) oneDiff(d value.Dict) {
	for _, side := range [][2]string{{"dst", "destination"}, {"src", "source"}} {
		if d.Has(side[0] + "_binary") {
			f.screen.Println("diff skipped: " + side[1] + " file appears to be binary")
		}
		if size, ok := d.Get(side[0] + "_larger"); ok {
			f.screen.Println("diff skipped: " + side[1] + " file size is greater than " + value.Str(size))
		}
	}
	if d.Has("before") && d.Has("after") {
		f.unified(d)
	}
	if prepared := d.At("prepared"); value.Truthy(prepared) {
		f.screen.Println(strings.TrimSuffix(value.Str(prepared), "\n"))
	}
}

func (f format) unified(d value.Dict) {
	before, after := diffText(d.At("before")), diffText(d.At("after"))
	if before == after {
		return
	}
	if limit := f.settings.MaxDiffSize; limit > 0 && max(len(before), len(after)) > limit {
		f.screen.Println(fmt.Sprintf("diff skipped: the text is longer than max_diff_size, %d bytes", limit))
		return
	}
	text, err := udiff.ToUnified(header(d, "before"), header(d, "after"), before, udiff.Lines(before, after), f.settings.DiffContext)
	if err != nil {
		f.screen.Println("diff skipped: " + err.Error())
		return
	}
	tints := map[byte]colour{'+': green, '-': red, '@': cyan}
	var lines []span
	for line := range strings.Lines(text) {
		lines = append(lines, span{tints[line[0]], line})
	}
	f.screen.line(lines...)
}

func header(d value.Dict, side string) string {
	if name, ok := d.Get(side + "_header"); ok {
		return side + ": " + value.Str(name)
	}
	return side
}

func diffText(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	}
	return toJSON(v, 4) + "\n"
}
