package powershell

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
)

//go:embed child.ps1
var childScript string

const (
	maxScript   = 512 << 10
	maxVariable = 32_000 // Windows allows 32,767 characters
)

// Child returns the arguments and the variables with which a new PowerShell runs script.
func Child(script string) (args, env []string, err error) {
	if len(script) > maxScript {
		return nil, nil, fmt.Errorf("a command may have %d KiB of text: copy a longer one to the target as a file", maxScript>>10)
	}
	for part := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, []byte(strings.TrimPrefix(script, "\ufeff"))), maxVariable) {
		env = append(env, fmt.Sprintf("DROVER_SCRIPT_%d=%s", len(env), part))
	}
	code := slices.DeleteFunc(strings.Split(childScript, "\n"), func(line string) bool { return strings.HasPrefix(line, "#") })
	// As one line, it is not quoted in the script's errors.
	return []string{"-NonInteractive", "-ExecutionPolicy", "Bypass", "-InputFormat", "None", "-Command", strings.Join(code, ";")}, env, nil
}
