package hostfuncs

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/confine"
	"github.com/drover-run/drover/sdk/abi"
)

// This file keeps an action from starting what its paths or commands would cut short.

var onPaths = capability{key: "paths", list: func(g *abi.Grants) []string { return g.Paths }}

// lackedLimits returns the keys paths and commands as an action needs them, if they are not so.
// Arguments are the paths that its arguments name.
func (o *Options) lackedLimits(needs *abi.Grants, arguments []string) (entries []string) {
	has := &o.Grants
	// Advice to add a right must not leave out the limits that were asked for with it.
	gains := slices.ContainsFunc(needs.Target, func(right string) bool { return right != mayBecome && !slices.Contains(has.Target, right) })
	if !has.Confined() && (!gains || !needs.Confined()) {
		return nil
	}
	wanted := slices.Clone(needs.Paths)
	for _, name := range arguments {
		if path.IsAbs(name) && !strings.Contains(name, "$") && !confine.Paths(needs.Paths).Hold(path.Clean(name)) {
			wanted = append(wanted, path.Clean(name))
		}
	}
	writes := slices.Contains(needs.Target, mayWrite)
	switch wanted = slices.DeleteFunc(wanted, confine.Paths(has.Paths).Cover); {
	case len(wanted) > 0 && (has.Paths != nil || writes || gains):
		entries = append(entries, o.entry(onPaths, wanted...))
	case has.Paths == nil && writes:
		entries = append(entries, `paths = ["/WHERE/IT/MAY/WRITE/**"]`)
	}
	switch lacked := slices.DeleteFunc(slices.Clone(needs.Commands), confine.Commands(has.Commands).Allow); {
	case len(lacked) > 0:
		entries = append(entries, o.commandsEntry(lacked...))
	case has.Commands == nil && slices.Contains(needs.Target, mayExec):
		entries = append(entries, `commands = [["WHAT", "IT", "MAY", "RUN"]]`)
	}
	return entries
}

// commandsEntry is [Options.entry] for the key commands.
func (o *Options) commandsEntry(more ...[]string) string {
	var items []string
	for _, argv := range slices.Concat(o.Grants.Commands, more) {
		items = append(items, quoteAll(argv))
	}
	return fmt.Sprintf("commands = [%.4000s]", strings.Join(items, ", "))
}

func quoteAll(argv []string) string {
	quoted := make([]string, len(argv))
	for i, arg := range argv {
		quoted[i] = strconv.Quote(arg)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
