package powershell

import (
	"context"
	"strings"
)

// RunAs has login start a PowerShell as another user, and returns the runspace of
// that one, which takes login over. The password travels as data.
func RunAs(ctx context.Context, login Runspace, user, password string) (Runspace, error) {
	args := Args{"User": user, "Password": password, "Line": strings.Join(ConsoleArgs(), " ")}
	if err := Call(ctx, login, &Step{Function: "Start-Relay", Args: args}); err != nil {
		login.Close()
		return nil, err
	}
	return &console{close: login.Close, exchange: func(ctx context.Context, line []byte, each func([]byte) bool) error {
		return login.Run(ctx, "Invoke-Relay $args[0]", line, func(line []byte) { each(line) })
	}}, nil
}
