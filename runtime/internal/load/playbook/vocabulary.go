package playbook

import (
	"maps"
	"slices"

	"github.com/drover-run/drover/runtime/internal/load/source"
)

// A Vocabulary is the keys that each part of a playbook may have, apart from
// actions and with_*.
type Vocabulary struct {
	Play, Role, Block, Task, Handler, LoopControl, Prompt []string
}

// Words returns the keys of the very grammars that load playbooks.
func Words() Vocabulary {
	b, t, n := new(builder), new(Task), new(source.Node)
	keys := func(g grammar) []string { return slices.Sorted(maps.Keys(g)) }
	call := grammar{"action": later, "local_action": later}
	return Vocabulary{
		Play:        keys(b.playGrammar(new(Play), place{})),
		Role:        keys(b.roleGrammar(t, n, place{})),
		Block:       keys(b.blockGrammar(t, n, place{})),
		Task:        keys(b.taskGrammar(t, n, place{}).with(call)),
		Handler:     keys(b.taskGrammar(t, n, place{handlers: true}).with(call)),
		LoopControl: keys(b.loopGrammar(new(Loop))),
		Prompt:      keys(b.promptGrammar(new(Prompt))),
	}
}
