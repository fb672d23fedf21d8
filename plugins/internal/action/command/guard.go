package command

import (
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/program"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A guard says where a program runs, and whether it needs to.
type guard struct{ dir, creates, removes string }

func (g *guard) declare(s *sdk.Spec) {
	s.Path(&g.dir, "chdir", "The directory to run in.")
	s.Path(&g.creates, "creates", "A path or shell pattern. If anything matches it, nothing is run.")
	s.Path(&g.removes, "removes", "A path or shell pattern. If nothing matches it, nothing is run.")
}

func (g *guard) guarded() bool { return g.creates != "" || g.removes != "" }

// check takes one round trip if there is anything to check, and otherwise none.
func (g *guard) check(h *sdk.Host) (*program.Stop, error) {
	if !g.guarded() && (g.dir == "" || !h.Check) { // a real run finds out about dir by itself
		return nil, nil
	}
	// The directory is a name, so what would be special in a pattern is not.
	base := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(g.dir)
	creates := abi.Glob{Pattern: files.Join(base, g.creates)}
	removes := abi.Glob{Pattern: files.Join(base, g.removes)}
	dir := abi.Stat{Path: g.dir, Follow: true}
	var ops []abi.Op
	if g.creates != "" {
		ops = append(ops, &creates)
	}
	if g.removes != "" {
		ops = append(ops, &removes)
	}
	if g.dir != "" {
		ops = append(ops, &dir)
	}
	if err := h.Do(ops...); err != nil {
		return nil, err
	}
	switch err := g.enterable(dir.Entry); {
	case err != nil:
		return nil, err
	case matched(&creates):
		return &program.Stop{Pattern: g.creates, Reason: "exists"}, nil
	case g.removes != "" && !matched(&removes):
		return &program.Stop{Pattern: g.removes, Reason: "does not exist"}, nil
	}
	return nil, nil
}

// matched reports whether a pattern has found a path. A shell also finds the path that
// is spelled like the pattern, although a[1] does not match itself.
func matched(g *abi.Glob) bool {
	if len(g.Paths) != 1 || g.Paths[0] != g.Pattern || !strings.Contains(g.Pattern, "[") {
		return len(g.Paths) > 0
	}
	matches, _ := sdk.Search(files.GlobPattern(g.Pattern), g.Pattern) // what is no pattern matches nothing
	return len(matches) > 0
}

func (g *guard) enterable(dir abi.Entry) error {
	if g.dir == "" || dir.Kind == abi.Directory && dir.Access&1 != 0 {
		return nil
	}
	return sdk.Errorf("Unable to change directory before execution.").
		Fix("make " + g.dir + " a directory that this user may enter, or correct chdir")
}
