package bridge

import (
	"bufio"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
)

//go:embed controller/__main__.py controller/drover_bridge/*.py
var helperProgram embed.FS

// A helper is a Python process that serves plugins. See controller/__main__.py for what
// the two say to each other.
type helper struct {
	dir         string // has its program, and its plugins' temporary files
	collections []string

	stop  context.CancelFunc
	ended chan struct{}
	err   error // why, once it has ended

	writing  sync.Mutex
	requests io.WriteCloser

	mu      sync.Mutex
	last    int
	inboxes map[int]chan value.Dict
}

func startHelper(python string, collections []string, stderr *printed) (*helper, error) {
	dir, err := os.MkdirTemp("", "drover-python-")
	if err != nil {
		return nil, problem.New("start the Python helper: %w", err).Fix("set TMPDIR to a folder that you can write")
	}
	ctx, stop := context.WithCancel(context.Background())
	program := filepath.Join(dir, "controller")
	cmd := exec.CommandContext(ctx, python, append([]string{program}, slices.DeleteFunc(slices.Clone(collections), func(dir string) bool { return !isDir(dir) })...)...)
	cmd.Env = append(cmd.Environ(), "ANSIBLE_LOCAL_TEMP="+program, "ANSIBLE_DEPRECATION_WARNINGS=false")
	// A first Ctrl-C lets running tasks finish, and those may still need it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.Stderr, cmd.WaitDelay = stderr, time.Second
	requests, inErr := cmd.StdinPipe()
	replies, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, os.CopyFS(dir, helperProgram), cmd.Start()); err != nil {
		stop()
		return nil, errors.Join(fmt.Errorf("start the Python helper: %w", err), os.RemoveAll(dir))
	}
	h := &helper{dir: dir, collections: collections, stop: stop, ended: make(chan struct{}), requests: requests, inboxes: map[int]chan value.Dict{}}
	go func() {
		defer close(h.ended)
		h.deliver(bufio.NewReader(replies))
		stop()
		_ = cmd.Wait() // ProcessState says the same
		stderr.flush()
		h.err = errors.Join(fmt.Errorf("the Python helper ended with %v", cmd.ProcessState), os.RemoveAll(dir))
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

// close gives the helper a moment to end its workers, which killing it would not.
func (h *helper) close() {
	defer time.AfterFunc(2*time.Second, h.stop).Stop()
	_ = h.requests.Close() // it fails only if the helper has ended
	<-h.ended
}

// An answerer gives a plugin what it needs while it runs.
type answerer func(ctx context.Context, need string, details value.Dict) (any, error)

// maxNesting is how many plugins may wait for a variable that takes another plugin to evaluate.
const maxNesting = 50

type nestingKey struct{}

// ask sends a request, answers its needs, and returns its value.
func (h *helper) ask(ctx context.Context, request value.Dict, answer answerer) (any, error) {
	depth, _ := ctx.Value(nestingKey{}).(int)
	if depth == maxNesting {
		return nil, problem.New("Python plugins call each other more than %d deep", maxNesting).Fix("look for a variable that is made from itself")
	}
	ctx = context.WithValue(ctx, nestingKey{}, depth+1)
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
	if !request.Has("task") { // it has no process of its own, and nothing less interrupts one that is stuck
		defer context.AfterFunc(ctx, h.stop)()
	}

	for message := request; ; {
		if err := h.send(message.Set("id", id)); err != nil {
			return nil, errors.Join(err, h.send(value.DictOf("id", id, "cancel", true)))
		}
		var reply value.Dict
		select {
		case reply = <-inbox:
		case <-ctx.Done():
		case <-h.ended:
			return nil, errors.Join(context.Cause(ctx), h.err)
		}
		if text, failed := reply.At("error").(string); failed {
			return nil, errors.New(text)
		} else if reply.Has("value") {
			return unwrap(reply.At("value")), nil
		}
		if ctx.Err() == nil {
			message = answered(answer(ctx, value.Str(reply.At("need")), dictAt(unwrap(reply.At("details")))))
		}
		if ctx.Err() != nil {
			return nil, errors.Join(context.Cause(ctx), h.send(value.DictOf("id", id, "cancel", true)))
		}
	}
}

func answered(v any, err error) value.Dict {
	if err = cmp.Or(err, value.Walkable(v)); err != nil {
		return value.DictOf("error", err.Error(), "unreachable", isUnreachable(err))
	}
	return value.DictOf("value", wrap(v))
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
		if why, undefined := dict.Get(undefinedKey); undefined {
			return value.DictOf("undefined", why)
		}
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

// A standby starts a helper when one is first needed, and again if a plugin has crashed it.
type standby struct {
	mu     sync.Mutex
	helper *helper
}

func (s *standby) running(c *Catalog) (*helper, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	collections := c.collectionFolders()
	if s.helper != nil && s.helper.alive() {
		if slices.Equal(s.helper.collections, collections) {
			return s.helper, nil
		}
		s.helper.close() // another playbook has been loaded, and Ansible learns of collections only once
	}
	core, err := c.pluginCore()
	if err == nil {
		s.helper, err = startHelper(core.python, collections, c.printedTo(c.Stderr))
	}
	return s.helper, err
}

func (s *standby) ask(ctx context.Context, c *Catalog, request value.Dict, answer answerer) (any, error) {
	h, err := s.running(c)
	if err != nil {
		return nil, err
	}
	return h.ask(ctx, request, answer)
}

func (s *standby) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.helper != nil {
		s.helper.close()
	}
}
