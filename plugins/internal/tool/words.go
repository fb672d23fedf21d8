package tool

import (
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Words cuts an argument that holds a helper's options into words, and expands each
// as [Expand] does.
func Words(h *sdk.Host, line string) ([]string, error) {
	words, err := sdk.Split(line)
	for i := 0; err == nil && i < len(words); i++ {
		err = Expand(h, &words[i])
	}
	return words, err
}

// Expand replaces ~ and $NAME in each word as the target would, as Ansible does in
// what its modules give to a program. Only a word with one of those costs a round trip.
func Expand(h *sdk.Host, words ...*string) error {
	for _, word := range words {
		if strings.HasPrefix(*word, "~") || strings.Contains(*word, "$") {
			op := abi.Expand{Text: *word}
			if err := h.Do(&op); err != nil {
				return err
			}
			*word = op.Expanded
		}
	}
	return nil
}
