package powershell

import "github.com/drover-run/drover/transport/internal/shell"

// ConsoleArgs are the arguments with which to start a PowerShell for [Console].
// Joined by spaces they are a command line, with nothing to quote.
func ConsoleArgs() []string { return nil }

// Console returns the runspace of a PowerShell that was started with [ConsoleArgs].
func Console(stream *shell.Stream) Runspace { return nil }
