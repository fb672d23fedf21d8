package powershell

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf16"

	"github.com/drover-run/drover/transport/internal/shell"
)

// A console is a PowerShell that runs console.ps1, which describes their protocol.
type console struct {
	// exchange sends a line, and passes on those that come back until one is the last.
	exchange func(ctx context.Context, line []byte, each func([]byte) (last bool)) error
	close    func()
	ready    bool
	sent     int // the number of the last request
}

//go:embed console.ps1
var consoleScript string

const marker = "#drover:"

// bootstrap runs the script on the first line of its input. It is short because a
// command line for another user may have 1,024 characters, and it drops the byte
// order mark that .NET Framework may put before a child's input.
const bootstrap = `. ([scriptblock]::Create([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String(([Console]::In.ReadLine() -creplace '[^ -~]')))))`

// ConsoleArgs are the arguments with which to start a PowerShell for [Console].
// Joined by spaces they are a command line, with nothing to quote.
func ConsoleArgs() []string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(bootstrap)) {
		encoded = binary.LittleEndian.AppendUint16(encoded, unit)
	}
	return []string{"-NoProfile", "-NonInteractive", "-InputFormat", "None", "-OutputFormat", "Text", "-EncodedCommand", base64.StdEncoding.EncodeToString(encoded)}
}

// Console returns the runspace of a PowerShell that was started with [ConsoleArgs].
func Console(stream *shell.Stream) Runspace {
	const maxReminders = 3
	lines := NewLines(stream)
	c := &console{close: lines.Close}
	c.exchange = func(ctx context.Context, line []byte, each func([]byte) bool) error {
		err := lines.Send(ctx, line)
		for i := 0; i < maxReminders && errors.Is(err, ErrUnconfirmed); i++ {
			err = lines.Send(ctx, fmt.Appendf(nil, "\n%d\n", c.sent))
			if errors.Is(err, ErrGone) { // which would mean that the request itself is safe to repeat
				err = lines.end()
			}
		}
		for err == nil {
			if line, err = lines.Next(ctx); !bytes.Contains(line, []byte(marker)) {
				_, _ = fmt.Fprintf(lines, "%s\n", line) // it can't fail
			} else if each(line) {
				break
			}
		}
		return err
	}
	return c
}

func (c *console) Run(ctx context.Context, script string, input []byte, output func([]byte)) error {
	line := base64.StdEncoding.AppendEncode
	if !c.ready {
		if err := c.request(ctx, line(nil, []byte(consoleScript)), output); err != nil {
			return err
		}
		c.ready = true
	}
	c.sent++
	size := base64.StdEncoding.EncodedLen
	head := fmt.Appendf(nil, "%d %d ", c.sent, size(len(script))+size(len(input)))
	return c.request(ctx, line(append(line(head, []byte(script)), ' '), input), output)
}

func (c *console) request(ctx context.Context, line []byte, output func([]byte)) (failure error) {
	err := c.exchange(ctx, append(line, '\n'), func(line []byte) bool {
		_, line, _ = bytes.Cut(line, []byte(marker))
		word, encoded, _ := bytes.Cut(line, []byte(" "))
		data, err := base64.StdEncoding.AppendDecode(nil, encoded)
		switch {
		case err != nil:
			failure = fmt.Errorf("PowerShell's answer is damaged: %w", err)
		case string(word) == "out":
			output(data)
			return false
		case len(data) > 0:
			failure = fmt.Errorf("PowerShell failed: %s", shell.Printable(string(data)))
		}
		return true
	})
	if err != nil {
		return err
	}
	return failure
}

func (c *console) Close() { c.close() }
