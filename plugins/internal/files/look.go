package files

import (
	"errors"
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Look reads a file that may be missing, in one round trip with other observations.
// An action that finds nothing to do then needs no [Editor.Edit].
func Look(h *sdk.Host, path string, others ...abi.Op) (Text, error) {
	read := abi.Read{Path: path}
	err := h.Do(append(others, &read)...)
	if !slices.ContainsFunc(others, func(op abi.Op) bool { return op.Result().Err != nil }) && errors.Is(err, abi.ErrNotFound) {
		return Text{}, nil
	}
	return Text{read.Data, true}, err
}

// Lines returns the file's lines, without their ends.
func (t Text) Lines() []string {
	if t.Data == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(t.Data, "\n"), "\n")
}

// OfLines returns the file that holds lines, each with its end.
func OfLines(lines []string) Text {
	if len(lines) == 0 {
		return Text{Exists: true}
	}
	return Text{strings.Join(lines, "\n") + "\n", true}
}
