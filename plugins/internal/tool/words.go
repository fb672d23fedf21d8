package tool

import (
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Words cuts an argument that holds a helper's options into words, and expands ~ and
// $NAME in each as the target would. Only a word with one of those costs a round trip.
func Words(h *sdk.Host, line string) ([]string, error) {
	words, err := sdk.Split(line)
	for i, word := range words {
		if err == nil && (strings.HasPrefix(word, "~") || strings.Contains(word, "$")) {
			op := abi.Expand{Text: word}
			err = h.Do(&op)
			words[i] = op.Expanded
		}
	}
	return words, err
}
