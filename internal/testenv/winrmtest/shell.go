package winrmtest

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"syscall"
)

// A shell is a remote shell of either kind, [MS-WSMV] 3.1.4.1.31.
type shell struct {
	plugin
	life    context.Context // of its processes
	end     context.CancelFunc
	running sync.WaitGroup
	outputs sync.Map // a command's ID, or "" for the shell's own, to its *output
}

// A plugin is what differs between the kinds.
type plugin interface {
	command(q *request) (id string, err error)
	send(input stream) error
	terminate(command string) error
}

func (sh *shell) close() {
	sh.end()
	sh.running.Wait()
}

// process returns one that ends with ctx, and takes its children along.
func process(ctx context.Context, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = outputLinger
	return cmd
}

// perform returns the body of the reply to a request.
func (s *Server) perform(ctx context.Context, q *request) (string, *fault) {
	q.Header.MaxEnvelopeSize = min(q.Header.MaxEnvelopeSize, s.options.MaxEnvelope) // [MS-WSMV] 3.1.4.1.7
	if q.Header.Action == transferURI+"/Create" {
		return s.create(q)
	}
	id := find(q.Header.Selectors, "ShellId")
	s.mu.Lock()
	sh := s.shells[id]
	if q.Header.Action == transferURI+"/Delete" {
		delete(s.shells, id)
	}
	s.mu.Unlock()
	if sh == nil {
		return "", noSuchShell
	}

	var body string
	var err error
	switch b := &q.Body; q.Header.Action {
	case transferURI + "/Delete":
		sh.close()
	case shellURI + "/Command":
		id, err = sh.command(q)
		body = "<rsp:CommandResponse><rsp:CommandId>" + id + "</rsp:CommandId></rsp:CommandResponse>"
	case shellURI + "/Send":
		body, err = "<rsp:SendResponse/>", sh.send(b.Input)
	case shellURI + "/Receive":
		out, ok := sh.outputs.Load(b.Desired.Command)
		if !ok {
			return "", noSuchCommand
		}
		return out.(*output).receive(ctx, q)
	case shellURI + "/Signal":
		if _, ok := sh.outputs.LoadAndDelete(b.Signal.Command); !ok || !strings.EqualFold(b.Signal.Code, shellURI+"/signal/terminate") {
			return "", noSuchCommand
		}
		body, err = "<rsp:SignalResponse/>", sh.terminate(b.Signal.Command)
	default:
		err = errors.New("the action is unknown")
	}
	if err != nil {
		return "", internalError(err)
	}
	return body, nil
}

func (s *Server) create(q *request) (string, *fault) {
	id, sh := newID(), new(shell)
	sh.life, sh.end = context.WithCancel(context.Background())
	var err error
	switch q.Header.ResourceURI {
	case shellURI + "/cmd":
		sh.plugin, err = newConsole(sh, q, s.powerShell)
	case "http://schemas.microsoft.com/powershell/Microsoft.PowerShell":
		id = q.Body.Shell.ID
		sh.plugin, err = newPool(sh, q, s.powerShell)
	default:
		return "", noSuchURI
	}
	if err != nil {
		sh.close()
		return "", internalError(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shells[id] = sh
	return fmt.Sprintf(`<x:ResourceCreated><a:Address>%s</a:Address><a:ReferenceParameters><w:ResourceURI>%s</w:ResourceURI>`+
		`<w:SelectorSet><w:Selector Name="ShellId">%s</w:Selector></w:SelectorSet></a:ReferenceParameters></x:ResourceCreated>`,
		s.URL, q.Header.ResourceURI, id), nil
}
