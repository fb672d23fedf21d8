package psrp

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"

	"github.com/google/uuid"

	"github.com/drover-run/drover/transport/internal/powershell"
	"github.com/drover-run/drover/transport/internal/shell"
)

// A streamCarrier speaks the framing of "pwsh -sshs": an XML element on each line.
// The server handles lines on many threads, so each of ours awaits the one
// before's acknowledgement. It ends if it is sent an acknowledgement itself.
type streamCarrier struct {
	lines    *powershell.Lines
	received [][]byte // fragments that came while an acknowledgement was awaited
}

// errorPrefix starts the line in which the server gives up, though it does not end.
const errorPrefix = "__NamedPipeError__:"

// OverStream returns the carrier to a process such as SSH's powershell subsystem.
func OverStream(stream *shell.Stream) Carrier {
	return &streamCarrier{lines: powershell.NewLines(stream)}
}

func (c *streamCarrier) MaxFragment() int { return 512 << 10 }

func (c *streamCarrier) Open(ctx context.Context, _ uuid.UUID, fragments []byte) error {
	return c.Send(ctx, uuid.Nil, fragments)
}

func (c *streamCarrier) Start(ctx context.Context, pipeline uuid.UUID, fragment []byte) error {
	if err := c.ask(ctx, fmt.Appendf(nil, "<Command PSGuid='%s' />\n", pipeline), "CommandAck"); err != nil {
		return fmt.Errorf("%w: %w", powershell.ErrGone, err)
	}
	return c.Send(ctx, pipeline, fragment)
}

func (c *streamCarrier) Send(ctx context.Context, pipeline uuid.UUID, fragment []byte) error {
	line := base64.StdEncoding.AppendEncode(fmt.Appendf(nil, "<Data Stream='Default' PSGuid='%s'>", pipeline), fragment)
	return c.ask(ctx, append(line, "</Data>\n"...), "DataAck")
}

func (c *streamCarrier) Receive(ctx context.Context, _ uuid.UUID) ([]byte, error) {
	if len(c.received) == 0 {
		if err := c.await(ctx, "Data"); err != nil {
			return nil, err
		}
	}
	fragments := c.received[0]
	c.received[0], c.received = nil, c.received[1:]
	return fragments, nil
}

// Release need not wait, as nothing that follows is about this pipeline.
func (c *streamCarrier) Release(ctx context.Context, pipeline uuid.UUID) error {
	return c.lines.Send(ctx, fmt.Appendf(nil, "<Close PSGuid='%s' />\n", pipeline))
}

func (c *streamCarrier) Close() { c.lines.Close() }

func (c *streamCarrier) ask(ctx context.Context, line []byte, answer string) error {
	if err := c.lines.Send(ctx, line); err != nil {
		return err
	}
	return c.await(ctx, answer)
}

// await reads up to an element of the given name. Anything may print to the
// server's output, such as a profile or a script, and that is passed over.
func (c *streamCarrier) await(ctx context.Context, name string) error {
	for {
		line, err := c.lines.Next(ctx)
		if err != nil {
			return err
		}
		if reason, failed := bytes.CutPrefix(line, []byte(errorPrefix)); failed {
			return fmt.Errorf("PowerShell refused a message: %s", shell.Printable(string(reason)))
		}
		line, closed := bytes.CutSuffix(line, []byte("</Data>"))
		tag, content, _ := bytes.Cut(line[bytes.LastIndexByte(line, '<')+1:], []byte(">"))
		found, attributes, _ := bytes.Cut(tag, []byte(" "))
		if !bytes.Contains(attributes, []byte("PSGuid=")) {
			_, _ = fmt.Fprintf(c.lines, "%s\n", line) // it can't fail
			continue
		}
		if closed {
			fragments, err := base64.StdEncoding.AppendDecode(nil, content)
			if err != nil {
				return fmt.Errorf("PowerShell's answer is damaged: %w", err)
			}
			c.received = append(c.received, fragments)
		}
		if string(found) == name && (closed || name != "Data") {
			return nil
		}
	}
}
