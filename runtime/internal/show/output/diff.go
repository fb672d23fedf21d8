package output

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
)

var diffTints = map[byte]colour{'+': green, '-': red, '@': cyan}

// diff returns the lines that show what a result changed.
func (f format) diff(r event.Result) (lines []span) {
	if r.Diff == nil || r.Status != event.Changed {
		return nil
	}
	diffs, isList := value.List(r.Diff)
	if !isList {
		diffs = []any{r.Diff}
	}
	for line := range strings.Lines(DiffText(diffs, f.settings)) {
		lines = append(lines, span{diffTints[line[0]], strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")})
	}
	return lines
}

// DiffText returns an action's diffs in the unified format.
func DiffText(diffs []any, s *config.Settings) string {
	var text strings.Builder
	for _, diff := range diffs {
		d, _ := diff.(value.Dict)
		for _, side := range [][2]string{{"dst", "destination"}, {"src", "source"}} {
			if d.Has(side[0] + "_binary") {
				fmt.Fprintf(&text, "diff skipped: %s file appears to be binary\n", side[1])
			}
			if size, ok := d.Get(side[0] + "_larger"); ok {
				fmt.Fprintf(&text, "diff skipped: %s file size is greater than %s\n", side[1], value.Str(size))
			}
		}
		if d.Has("before") && d.Has("after") {
			text.WriteString(unified(d, s))
		}
		if prepared := d.At("prepared"); value.Truthy(prepared) {
			text.WriteString(strings.TrimSuffix(value.Str(prepared), "\n") + "\n")
		}
	}
	return text.String()
}

func unified(d value.Dict, s *config.Settings) string {
	before, after := diffText(d.At("before")), diffText(d.At("after"))
	if before == after {
		return ""
	}
	if limit := s.MaxDiffSize; limit > 0 && max(len(before), len(after)) > limit {
		return fmt.Sprintf("diff skipped: the text is longer than max_diff_size, %d bytes\n", limit)
	}
	text, err := udiff.ToUnified(header(d, "before"), header(d, "after"), before, udiff.Lines(before, after), s.DiffContext)
	if err != nil {
		return "diff skipped: " + err.Error() + "\n"
	}
	return text + "\n"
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
