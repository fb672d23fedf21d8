package program

import (
	_ "embed"

	"github.com/drover-run/drover/plugins/internal/winpath"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

//go:embed exists.ps1
var existsScript string

// WindowsStop returns nil if a program is to run on Windows. In creates and removes,
// which may be empty, only * and ? are wildcards.
func WindowsStop(h *sdk.Host, creates, removes string) (*Stop, error) {
	for _, guard := range []struct {
		Stop
		when bool
	}{{Stop{creates, "exists"}, true}, {Stop{removes, "does not exist"}, false}} {
		if guard.Pattern == "" {
			continue
		}
		if err := winpath.CheckEscapes(guard.Pattern); err != nil {
			return nil, err
		}
		look := abi.PowerShell{Script: existsScript, Params: abi.DictOf("Path", guard.Pattern), ReadOnly: true}
		if err := h.Do(&look); err != nil {
			return nil, sdk.Errorf("look for %s: %w", guard.Pattern, err)
		}
		if len(look.Output) == 1 && look.Output[0] == guard.when {
			return &guard.Stop, nil
		}
	}
	return nil, nil
}
