package transport

import (
	"context"

	"github.com/drover-run/drover/transport/internal/powershell"
	"github.com/drover-run/drover/transport/internal/psrp"
	"github.com/drover-run/drover/transport/internal/wsman"
)

// WinRM describes a Windows target that serves WS-Management. Only URL and Auth
// have no default.
type WinRM = wsman.Config

// WinRM returns a session with the target t. It uses the endpoint of PowerShell
// remoting that configuration names or, if that is empty, starts PowerShell in a
// remote shell.
func (d *Dialer) WinRM(t WinRM, configuration string) (Session, error) {
	client, err := wsman.New(t)
	if err != nil {
		return nil, err
	}
	return newWindowsSession(d, func(ctx context.Context) (powershell.Runspace, error) {
		if configuration != "" {
			return psrp.Open(ctx, client.Carrier(configuration))
		}
		stream, err := client.Start(ctx, "powershell.exe", powershell.ConsoleArgs()...)
		if err != nil {
			return nil, err
		}
		return powershell.Console(stream), nil
	}, client.Disconnect), nil
}
