package program

import (
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Brackets are common in names, so a path is tried as it is before it is taken for a
// pattern. Test-Path knows the registry and the other providers too.
const existsScript = `param([string] $Path)
(Test-Path -LiteralPath $Path) -or ($Path -match '[*?]' -and (Test-Path -Path ($Path -replace '[][\x60]', ([char]96 + '$0'))))`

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
		look := abi.PowerShell{Script: existsScript, Params: abi.DictOf("Path", guard.Pattern)}
		if err := h.Do(&look); err != nil {
			return nil, sdk.Errorf("look for %s: %w", guard.Pattern, err)
		}
		if len(look.Output) == 1 && look.Output[0] == guard.when {
			return &guard.Stop, nil
		}
	}
	return nil, nil
}
