package playbook

import (
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// This file catches the slips that TOML invites.

// section returns the list that a file holds: all of it in YAML, and the array of
// tables called name in TOML, where a document is always a table.
func (b *builder) section(root *source.Node, name string) *source.Node {
	if root == nil || root.Syntax != lang.Expr {
		return root
	}
	for _, f := range root.Fields {
		if f.Name() != name {
			b.add(problem.At(f.Pos, "%q is outside any [[%s]]", f.Name(), name).
				Fix("start each entry of this file with [[%s]], and its tables with [%[1]s.NAME] or [[%[1]s.NAME]]", name))
		}
	}
	list := root.Field(name)
	if list != nil && list.Kind != source.List {
		b.add(problem.At(list.Pos, "%s must be a list of tables", name).Fix("start each with [[%s]], in double brackets", name))
		return nil
	}
	return list
}

// slippery are the keywords that nobody means as a variable. The others, such
// as name, port and timeout, are too common as variables to be refused.
var slippery = strings.Fields(`
	when loop loop_control register notify listen until changed_when failed_when tags
	become become_user become_method become_flags become_exe remote_user check_mode no_log
	ignore_errors ignore_unreachable any_errors_fatal delegate_to delegate_facts run_once throttle
	async module_defaults block rescue always
	hosts serial strategy strategy_options gather_facts gather_subset max_fail_percentage force_handlers
	vars_files vars_prompt roles tasks pre_tasks post_tasks handlers`)

// slid reports keywords in a table that takes any name. A table's header claims
// every line below it, so a keyword written there would be silently lost.
func (b *builder) slid(table *source.Node, name string, own []string) {
	if table.Syntax != lang.Expr {
		return
	}
	for _, f := range table.Fields {
		if key := f.Name(); (slices.Contains(slippery, key) || strings.HasPrefix(key, "with_") && b.hasLookup(key)) && !slices.Contains(own, key) {
			b.add(misplaced(f, name).Fix("%s; if it is meant as a variable, rename it", misplaced(f, name).Remedy))
		}
	}
}

func misplaced(f source.Field, table string) *problem.Problem {
	p := problem.At(f.Pos, "the keyword %s is inside %s, where it has no effect", f.Name(), table)
	if f.Syntax == lang.Expr {
		return p.Fix("move it out of the %s table: above its header, or outside its braces", table)
	}
	return p.Fix("indent it as far as %s", table)
}

// numericModes refuses the modes that are written as numbers.
func (b *builder) numericModes(args *source.Node, spec Spec) {
	for _, f := range args.Fields {
		if n, isNumber := f.Scalar.(int); isNumber && f.Syntax == lang.Expr && slices.Contains(spec.Modes, f.Name()) {
			b.report(f.Pos, NumericMode(f.Name(), n))
		}
	}
}

// NumericMode is the error for a TOML task's mode that is a number. TOML reads 644
// as decimal, which is the mode 01204, and 0o644 cannot be told from 420.
func NumericMode(argument string, n int) error {
	p := problem.New("%s is the number %d, and a mode must be text", argument, n)
	if digits := strings.Trim(strconv.Itoa(n), "01234567"); digits == "" && n >= 512 {
		return p.Fix(`write %s = "%04d"`, argument, n)
	}
	return p.Fix(`write it in octal and in quotes, as in %s = "0644"`, argument)
}
