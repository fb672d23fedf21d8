package hostfuncs

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// Limits on what the host holds for one call.
const (
	maxHandles = 100_000
	maxHeld    = 128 << 20 // bytes behind its handles, and in replies on their way
)

var errTooMuch = fmt.Errorf("%w of %d MiB for what one task reads or prints", abi.ErrTooLarge, maxHeld>>20)

// holdings are what a call's handles stand for.
type holdings struct {
	mu            sync.Mutex
	handles       map[abi.Handle]any
	kept, passing int // bytes behind handles, and in replies
}

// text is content in memory.
type text string

func (t text) Open() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(string(t))), nil }
func (t text) Size() int64                  { return int64(len(t)) }

// A diskFile is content in a file.
type diskFile struct {
	path string
	size int64
}

func (f diskFile) Open() (io.ReadCloser, error) { return os.Open(f.path) }
func (f diskFile) Size() int64                  { return f.size }

// A secret is text that a guest can have sent somewhere, but cannot read.
type secret struct {
	text string
	// named secrets are the operator's, and go only into HTTP headers. Others are
	// arguments, which the playbook meant for this plugin to put to use.
	named bool
}

// keep returns a new handle for v.
func (c *call) keep(v any) (abi.Handle, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.handles) == maxHandles {
		return 0, c.broke(rule.Limits, "it holds more than %d handles, which is the limit", maxHandles)
	}
	if c.handles == nil {
		c.handles = map[abi.Handle]any{}
	}
	handle := abi.Handle(lastID.Add(1))
	c.handles[handle] = v
	return handle, nil
}

// peek returns what a handle stands for, or nil.
func (h *holdings) peek(handle abi.Handle) any {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.handles[handle]
}

// held returns what a handle stands for, which must be a T.
func held[T any](c *call, handle abi.Handle, what string) (T, error) {
	v := c.peek(handle)
	found, ok := v.(T)
	switch {
	case v == nil:
		return found, c.broke(rule.Handles, "it used handle %d, which was not given to this call", handle)
	case !ok:
		return found, c.broke(rule.Handles, "it used handle %d as %s, which it is not", handle, what)
	}
	return found, nil
}

// charge counts bytes against the call's limit: for the rest of the call if they
// are kept, and otherwise until the next reply.
func (h *holdings) charge(bytes int, kept bool) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.kept+h.passing+bytes > maxHeld:
		return errTooMuch
	case kept:
		h.kept += bytes
	default:
		h.passing += bytes
	}
	return nil
}

func (h *holdings) delivered() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.passing = 0
}

// A collector gathers an operation's output. Past the call's limit it drops the
// rest but takes it still, so that the command can run to its end.
type collector struct {
	call *call
	kept bool
	text pieces
	err  error
}

func (w *collector) Write(chunk []byte) (int, error) {
	if w.err == nil {
		w.err = w.call.charge(len(chunk), w.kept)
	}
	if w.err == nil {
		w.text.add(chunk)
	}
	return len(chunk), nil
}

// content resolves what a guest wants sent somewhere.
func (c *call) content(m *abi.Content) (transport.Content, error) {
	if m == nil {
		return nil, nil
	}
	if m.Handle == 0 {
		return text(m.Data), nil
	}
	v, err := held[any](c, m.Handle, "content")
	if err != nil {
		return nil, err
	}
	switch v := v.(type) {
	case text:
		return v, nil
	case excerpt:
		return nil, errTooMuch
	case *controllerFile:
		return v.content(c, m.Below, !m.Raw)
	case secret:
		if !v.named {
			return text(v.text), nil
		}
	}
	return nil, c.broke(rule.Handles, "it used handle %d as content, which it is not", m.Handle)
}

// readable is content for what the guest, or the result, will get to see.
func (c *call) readable(m *abi.Content) (transport.Content, error) {
	if _, isSecret := c.peek(m.Handle).(secret); isSecret {
		return nil, c.broke(rule.Secrets, "it tried to read a secret")
	}
	return c.content(m)
}

// load returns the whole of some content.
func (c *call) load(m *abi.Content) (string, error) {
	content, err := c.readable(m)
	if err != nil {
		return "", err
	}
	if t, ok := content.(text); ok {
		return string(t), nil
	}
	r, err := content.Open()
	if err != nil {
		return "", err
	}
	defer r.Close()
	return c.readAll(r)
}

func (c *call) readAll(r io.Reader) (string, error) {
	w := collector{call: c}
	if _, err := io.Copy(&w, io.LimitReader(r, maxHeld+1)); err != nil {
		return "", err
	}
	return w.text.String(), w.err
}
