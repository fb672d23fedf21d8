package vars

import (
	"maps"
	"strings"

	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// doubts are the facts of a host that are only forecasts, while a plan is made. They never
// change once they are shared.
type doubts struct {
	byName map[string]outside.Doubt
	short  any // ansible_facts, with those doubts in it
}

// Doubt says that one of u's facts is only a forecast.
func (u *Update) Doubt(fact string, d outside.Doubt) {
	if u.doubts == nil {
		u.doubts = map[string]outside.Doubt{}
	}
	u.doubts[fact] = d
}

// redoubt follows the merging of u's facts.
func (h *Host) redoubt(u Update) {
	old := h.doubts.Load()
	if old == nil && u.doubts == nil {
		return
	}
	byName, facts := map[string]outside.Doubt{}, h.Facts()
	if old != nil {
		maps.Copy(byName, old.byName)
	}
	maps.DeleteFunc(byName, func(name string, _ outside.Doubt) bool { return u.Facts.Has(name) || !facts.Given.Has(name) })
	maps.Copy(byName, u.doubts)
	short := facts.Short
	for name, d := range byName {
		if !short.Has(name) {
			name = strings.TrimPrefix(name, "ansible_")
		}
		short = short.Set(name, lang.Doubted(short.At(name), d))
	}
	h.doubts.Store(&doubts{byName, lang.Dict(short)})
}

// doubted returns the value of a fact, or of ansible_facts, with its doubts.
func (h *Host) doubted(name string, v any) any {
	known := h.doubts.Load()
	if known == nil || h.Facts().Given.Len() == 0 {
		return v
	}
	if d, ok := known.byName[name]; ok {
		return lang.Doubted(v, d)
	} else if name == "ansible_facts" {
		return known.short
	}
	return v
}
