package files

import (
	"slices"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Pages calls visit with each page of a listing that was made with Paged, and has
// had its reply. The later pages cost no round trip.
func Pages(h *sdk.Host, list *abi.List, visit func([]abi.Entry) error) error {
	for page := list; page.Err == nil; {
		entries := page.Entries
		page.Entries = nil
		if err := visit(entries); err != nil || page.Rest == 0 {
			return err
		}
		page = &abi.List{After: page.Rest}
		if err := h.Do(page); err != nil {
			return err
		}
	}
	return list.Err
}

// Merge joins the neighbouring operations that do the same to different paths, so
// that a tree of any size takes few. A program must come from [Command].
func Merge(ops []abi.Op) (merged []abi.Op) {
	const longest = 60 << 10
	var last abi.Op
	size := 0
	for _, op := range ops {
		switch op := op.(type) {
		case *abi.Change:
			if to, ok := last.(*abi.Change); ok && size < longest && to.Follow == op.Follow && sameAttrs(to.Attrs, op.Attrs) {
				to.More, size = append(to.More, op.Path), size+len(op.Path)+9
				continue
			}
		case *Program:
			words := len(op.Argv) - 1
			if to, ok := last.(*Program); ok && size < longest && words > 0 && len(to.Argv) > words && slices.Equal(to.Argv[:words], op.Argv[:words]) && !isOption(to.Argv[words]) {
				to.Argv, size = append(to.Argv, op.Argv[words]), size+len(op.Argv[words])+9
				to.Paths = append(to.Paths, op.Paths...)
				continue
			}
		}
		merged, last, size = append(merged, op), op, 0
	}
	for _, op := range merged {
		if p, ok := op.(*Program); ok && len(p.Paths) > 1 {
			p.Intent = sdk.Quote(p.Argv...)
		}
	}
	return merged
}

func isOption(word string) bool { return word != Operand(word) }

func sameAttrs(a, b abi.Attrs) bool {
	if a.Mode != nil && b.Mode != nil && *a.Mode == *b.Mode {
		a.Mode = b.Mode
	}
	return a == b
}
