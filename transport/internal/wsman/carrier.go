package wsman

import (
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"

	"github.com/drover-run/drover/transport/internal/psrp"
)

const powerShellURI = "http://schemas.microsoft.com/powershell"

// Carrier returns a way to one runspace pool, at an endpoint such as
// Microsoft.PowerShell. A pool is a shell there, and a pipeline is a command:
// [MS-PSRP] 3.1.5.3.
func (c *Client) Carrier(configuration string) psrp.Carrier {
	if !strings.Contains(configuration, "://") {
		configuration = powerShellURI + "/" + configuration
	}
	return &carrier{shell: remoteShell{client: c, resource: configuration}}
}

type carrier struct {
	shell   remoteShell
	command string // the server's name for the pipeline
}

// address returns the command that stands for a pipeline, or "" for the pool.
func (c *carrier) address(pipeline uuid.UUID) string {
	if pipeline == uuid.Nil {
		return ""
	}
	return c.command
}

func (c *carrier) MaxFragment() int { return c.shell.client.room(c.shell.resource) }

func (c *carrier) Open(ctx context.Context, pool uuid.UUID, fragments []byte) error {
	definition := tag("rsp:InputStreams", "stdin pr") + tag("rsp:OutputStreams", "stdout") + tag("creationXml", encoded(fragments), "xmlns", powerShellURI)
	return c.shell.create(ctx, tag("w:Option", "2.3", "Name", "protocolversion", "MustComply", "true"), tag("rsp:Shell", definition, "ShellId", guid(pool)))
}

func (c *carrier) Start(ctx context.Context, pipeline uuid.UUID, fragment []byte) (err error) {
	c.command, err = c.shell.command(ctx, guid(pipeline), "", "", encoded(fragment))
	return unstarted(err)
}

func (c *carrier) Send(ctx context.Context, pipeline uuid.UUID, fragment []byte) error {
	return c.shell.send(ctx, c.address(pipeline), fragment, false)
}

func (c *carrier) Receive(ctx context.Context, pipeline uuid.UUID) ([]byte, error) {
	out, err := c.shell.receive(ctx, c.address(pipeline), "stdout")
	if err == nil && len(out.stdout) == 0 {
		return nil, errors.New("the PowerShell on the target ended without a word")
	}
	return out.stdout, err
}

func (c *carrier) Release(ctx context.Context, pipeline uuid.UUID) error {
	return c.shell.terminate(ctx, c.address(pipeline))
}

func (c *carrier) Close() { c.shell.close("") }
