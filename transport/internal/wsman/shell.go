package wsman

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/drover-run/drover/transport/internal/powershell"
)

// A remoteShell is the server's, [MS-WSMV] 3.1.4.1.31. One goroutine may send to it
// while another receives.
type remoteShell struct {
	client   *Client
	resource string
	id       string
	cutOff   atomic.Bool // a request failed without the server's saying so
}

func (s *remoteShell) ask(ctx context.Context, action string, options, body element) (*reply, error) {
	r, err := s.client.ask(ctx, request{action, s.resource, s.id, options, body})
	if err != nil && !is[*fault](err) && ctx.Err() == nil {
		s.cutOff.Store(true)
	}
	return r, err
}

func (s *remoteShell) create(ctx context.Context, options, definition element) error {
	r, err := s.ask(ctx, transferURI+"/Create", options, definition)
	if err != nil {
		return err
	}
	for _, selector := range r.Selectors {
		if strings.EqualFold(selector.Name, "ShellId") {
			s.id = strings.TrimSpace(selector.Value)
		}
	}
	if s.id == "" {
		return errors.New("the server did not name the shell that it made")
	}
	return nil
}

// command starts one, and returns its ID. The server may take the one proposed.
func (s *remoteShell) command(ctx context.Context, proposed string, options, program, arguments element) (string, error) {
	r, err := s.ask(ctx, shellURI+"/Command", options, tag("rsp:CommandLine", tag("rsp:Command", program)+tag("rsp:Arguments", arguments), "CommandId", proposed))
	if err != nil {
		return "", err
	}
	if id := strings.TrimSpace(r.CommandID); id != "" {
		return id, nil
	}
	return "", errors.New("the server did not name the command that it started")
}

// send passes on input. A server that is still writing the last turns it away, and is
// asked again for two operation time-outs. After a time-out the input has most
// often arrived, but [MS-WSMV] does not promise that, so it must not be repeated.
func (s *remoteShell) send(ctx context.Context, command string, data []byte, last bool) error {
	var end string
	if last {
		end = "true"
	}
	body := tag("rsp:Send", tag("rsp:Stream", encoded(data), "Name", "stdin", "CommandId", command, "End", end))
	for pause := max(s.client.OperationTimeout/256, 1); ; pause *= 2 {
		_, err := s.ask(ctx, shellURI+"/Send", "", body)
		if !isFault(err, busy) || pause > s.client.OperationTimeout {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// An output is what a command has written since it was last asked.
type output struct {
	stdout, stderr []byte
	done           bool
	status         int
}

// receive waits, through any number of time-outs, for output or the command's end.
func (s *remoteShell) receive(ctx context.Context, command string, streams element) (out output, err error) {
	for len(out.stdout) == 0 && len(out.stderr) == 0 && !out.done {
		r, err := s.ask(ctx, shellURI+"/Receive", option("WSMAN_CMDSHELL_OPTION_KEEPALIVE", "TRUE"),
			tag("rsp:Receive", tag("rsp:DesiredStream", streams, "CommandId", command)))
		if isFault(err, timedOut) {
			continue
		} else if err != nil {
			return out, err
		}
		for _, stream := range r.Streams {
			data, err := base64.StdEncoding.DecodeString(strings.TrimSpace(stream.Data))
			if err != nil {
				return out, fmt.Errorf("the server's output is malformed: %w", err)
			}
			switch stream.Name {
			case "stdout":
				out.stdout = append(out.stdout, data...)
			case "stderr":
				out.stderr = append(out.stderr, data...)
			}
		}
		out.done, out.status = r.Command.State == shellURI+"/CommandState/Done", int(int32(r.Command.ExitCode))
	}
	return out, nil
}

// terminate ends a command if it still runs, and has the server forget it.
func (s *remoteShell) terminate(ctx context.Context, command string) error {
	_, err := s.ask(ctx, shellURI+"/Signal", "", tag("rsp:Signal", tag("rsp:Code", shellURI+"/signal/Terminate"), "CommandId", command))
	return err
}

// close deletes the shell, after its command if one is given. That kills what runs
// in it, so a shell that was cut off is left to the server's idle time-out: a
// network's blip must not stop an installer halfway.
func (s *remoteShell) close(command string) {
	if s.id == "" || s.cutOff.Load() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if command != "" {
		_ = s.terminate(ctx, command) // as with the next, the idle time-out makes up for it
	}
	_, _ = s.ask(ctx, transferURI+"/Delete", "", "")
}

// unstarted marks the failure of a script's first request, if it shows that the
// script did not start.
func unstarted(err error) error {
	if is[unsentError](err) || isFault(err, noSuchShell) {
		return fmt.Errorf("%w: %w", powershell.ErrGone, err)
	}
	return err
}
