package bridge

import (
	"bufio"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
)

//go:embed helper.py
var helperProgram string

// A helper is the Python process that serves plugins. See helper.py for what the
// two say to each other.
type helper struct {
	stop  context.CancelFunc
	ended chan struct{}
	err   error // why, once it has ended

	writing  sync.Mutex
	requests io.Writer

	mu      sync.Mutex
	last    int
	inboxes map[int]chan value.Dict
}

func startHelper(python string, collections []string, stderr io.Writer) (*helper, error) {
	ctx, stop := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, python, append([]string{"-c", helperProgram}, collections...)...)
	// A first Ctrl-C lets running tasks finish, and those may still need it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.Stderr, cmd.WaitDelay = stderr, time.Second
	requests, inErr := cmd.StdinPipe()
	replies, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		stop()
		return nil, fmt.Errorf("start the Python helper: %w", err)
	}
	h := &helper{stop: stop, ended: make(chan struct{}), requests: requests, inboxes: map[int]chan value.Dict{}}
	go func() {
		defer close(h.ended)
		h.deliver(bufio.NewReader(replies))
		stop()
		_ = cmd.Wait() // ProcessState says the same
		h.err = fmt.Errorf("the Python helper ended with %v", cmd.ProcessState)
	}()
	return h, nil
}

func (h *helper) deliver(replies *bufio.Reader) {
	for {
		line, err := replies.ReadBytes('\n')
		if err != nil {
			return
		}
		decoded, err := pyjson.Decode(line)
		message := dictAt(decoded)
		if err != nil {
			// Its id comes first, and the rest may be a number too large for a playbook.
			var id int
			_, _ = fmt.Sscanf(string(line), `{"id": %d`, &id) // no request has the id 0
			message = value.DictOf("id", id, "error", "its result cannot be used: "+err.Error())
		}
		id, _ := message.At("id").(int)
		h.mu.Lock()
		select {
		case h.inboxes[id] <- message:
		default: // nobody waits for it
		}
		h.mu.Unlock()
	}
}

func (h *helper) alive() bool {
	select {
	case <-h.ended:
		return false
	default:
		return true
	}
}

func (h *helper) close() {
	h.stop()
	<-h.ended
}

// ask sends a request, gives it the variables that it needs, and returns its value.
func (h *helper) ask(ctx context.Context, request value.Dict, variable func(name string) (any, error)) (any, error) {
	inbox := make(chan value.Dict, 1)
	h.mu.Lock()
	h.last++
	id := h.last
	h.inboxes[id] = inbox
	h.mu.Unlock()
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.inboxes, id)
	}()
	// Nothing less interrupts a plugin that is stuck.
	defer context.AfterFunc(ctx, h.stop)()

	for message := request; ; {
		if err := h.send(message.Set("id", id)); err != nil {
			return nil, err
		}
		var reply value.Dict
		select {
		case reply = <-inbox:
		case <-h.ended:
			return nil, errors.Join(context.Cause(ctx), h.err)
		}
		if text, failed := reply.At("error").(string); failed {
			return nil, errors.New(text)
		}
		name, needs := reply.At("need").(string)
		if !needs {
			return unwrap(reply.At("value")), nil
		}
		v, err := variable(name)
		if err = cmp.Or(err, value.Walkable(v)); err != nil {
			message = value.DictOf("error", err.Error())
		} else {
			message = value.DictOf("value", wrap(v))
		}
	}
}

func (h *helper) send(message value.Dict) error {
	line, err := pyjson.Encode(message, pyjson.Options{EnsureASCII: true})
	if err != nil {
		return err
	}
	h.writing.Lock()
	defer h.writing.Unlock()
	_, _ = io.WriteString(h.requests, line+"\n") // it fails only if the helper has ended, which says more
	return nil
}

func wrap(v any) any {
	if dict, ok := v.(value.Dict); ok {
		pairs := make([]any, 0, dict.Len())
		for key, item := range dict.All() {
			pairs = append(pairs, []any{key, wrap(item)})
		}
		return value.DictOf("pairs", pairs)
	}
	return mapList(v, wrap)
}

func unwrap(v any) any {
	if dict, ok := v.(value.Dict); ok {
		pairs, _ := value.List(dict.At("pairs"))
		b := value.NewBuilder(len(pairs))
		for _, pair := range pairs {
			if pair, _ := value.List(pair); len(pair) == 2 {
				b.Set(hashable(pair[0]), unwrap(pair[1]))
			}
		}
		return b.Dict()
	}
	return mapList(v, unwrap)
}

// hashable gives back the tuple that JSON made a list of.
func hashable(key any) any {
	if items, ok := mapList(key, hashable).([]any); ok {
		return value.Tuple(items)
	}
	return key
}

// mapList changes each item of a list, and leaves any other value as it is.
func mapList(v any, change func(any) any) any {
	items, ok := value.List(v)
	if !ok {
		return v
	}
	changed := make([]any, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}
