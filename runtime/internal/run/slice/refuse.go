package slice

import (
	"errors"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
)

// Refuse returns the error for something whose meaning slicing would change.
func Refuse(pos problem.Pos, what string) error {
	return problem.At(pos, "%s would act on each slice by itself, not on the whole fleet", what).
		Fix("run this play unsliced, or pass --slice-anyway if that is what you want")
}

// CheckPlay reports each place where a play coordinates its hosts.
func CheckPlay(p *playbook.Play) error {
	errs := checkKeywords(p.Pos, &p.Keywords)
	if mayBeSet(p.Serial) {
		errs = append(errs, Refuse(p.Pos, "serial"))
	}
	if p.MaxFailPercentage != nil {
		errs = append(errs, Refuse(p.Pos, "max_fail_percentage"))
	}
	return errors.Join(append(errs, CheckTasks(p.Top()))...)
}

// CheckTasks is [CheckPlay] for what an include brings in.
func CheckTasks(tasks []*playbook.Task) error {
	var errs []error
	for t := range playbook.Walk(tasks) {
		errs = append(errs, checkKeywords(t.Pos, &t.Keywords)...)
		if what := inventoryChange(t.Action); what != "" {
			errs = append(errs, Refuse(t.Pos, what+", which changes the inventory,"))
		}
	}
	return errors.Join(errs...)
}

// inventoryChange names an action after which slices would disagree on the
// inventory: groups would lack the others' hosts, and a new host be everyone's.
func inventoryChange(a *playbook.Action) string {
	refreshes := func(written any) bool {
		args, _ := lang.Parts(written).(value.Dict)
		return args.At("action") == "refresh_inventory"
	}
	switch {
	case a == nil:
	case registry.TraitsOf(a.Name).Has(trait.Regroups):
		return a.Name
	case registry.TraitsOf(a.Name).Has(trait.Steers) && slices.ContainsFunc(a.Args, refreshes):
		return "refresh_inventory"
	}
	return ""
}

func checkKeywords(pos problem.Pos, k *playbook.Keywords) (errs []error) {
	for name, v := range value.DictOf("run_once", k.RunOnce, "throttle", k.Throttle, "any_errors_fatal", k.AnyErrorsFatal).All() {
		if mayBeSet(v) {
			errs = append(errs, Refuse(pos, value.Str(name)))
		}
	}
	return errs
}

// mayBeSet is true of a template too, whose value depends on the host.
func mayBeSet(v any) bool {
	if on, ok := value.Bool(v); ok {
		return on
	}
	return !lang.Evaluated(v) || value.Truthy(lang.Plain(v))
}
