package hostfuncs

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/drover-run/drover/hostfuncs/internal/helper"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file holds the operations on the target's files.

func init() {
	operation(actions, (*call).stat)
	operation(actions, (*call).readFile)
	operation(actions, (*call).list)
	operation(actions, (*call).glob)
	operation(actions, (*call).expand)
	operation(actions, (*call).write)
	operation(actions, func(_ *call, op *abi.Mkdir) (plan, error) { return change(op, op.Attrs) })
	operation(actions, func(_ *call, op *abi.Change) (plan, error) { return change(op, op.Attrs) })
	operation(actions, func(_ *call, op *abi.Remove) (plan, error) { return plan{remote: op}, nil })
	operation(actions, func(_ *call, op *abi.Link) (plan, error) { return plan{remote: op}, nil })
}

// onSuccess makes a plan's then of what is to happen only without an error.
func onSuccess(complete func() error) func(context.Context, error) error {
	return func(_ context.Context, err error) error {
		if err != nil {
			return err
		}
		return complete()
	}
}

func (c *call) stat(op *abi.Stat) (plan, error) {
	return plan{remote: op, then: func(_ context.Context, err error) error {
		if err != nil {
			op.Entry = abi.Entry{} // a part of a description could be taken for the whole
		}
		return err
	}}, nil
}

func (c *call) readFile(op *abi.Read) (plan, error) {
	w := &collector{call: c, kept: op.Keep}
	t := &transport.Read{Read: abi.Read{Path: op.Path, Limit: min(cmp.Or(max(op.Limit, 0), maxHeld), maxHeld)}, To: w}
	return plan{remote: t, then: onSuccess(func() (err error) {
		if w.err != nil {
			return w.err
		}
		data := w.text.String()
		if op.SHA1, err = helper.Digest("sha1", strings.NewReader(data)); err != nil {
			return err
		}
		if op.Base64 {
			data = base64.StdEncoding.EncodeToString([]byte(data))
		}
		if op.Keep {
			op.Handle, err = c.keep(text(data))
		} else {
			op.Data = data
		}
		return err
	})}, nil
}

func (c *call) glob(op *abi.Glob) (plan, error) {
	return plan{remote: op, then: func(_ context.Context, err error) error {
		if err != nil {
			op.Paths = nil
		}
		return err
	}}, nil
}

func (c *call) expand(op *abi.Expand) (plan, error) {
	if op.Expanded = op.Text; !c.task.expandable(op.Text) {
		return plan{}, nil
	}
	t := &transport.Expand{Expand: abi.Expand{Text: op.Text}, Env: c.task.Env}
	return plan{remote: t, then: onSuccess(func() error {
		op.Expanded = t.Expanded
		return nil
	})}, nil
}

func (t *Task) expandable(path string) bool {
	if t.Target.Windows() {
		return strings.HasPrefix(path, "~") || strings.Contains(path, "%")
	}
	return strings.HasPrefix(path, "~") || strings.Contains(path, "$")
}

func (c *call) write(op *abi.Write) (plan, error) {
	t := &transport.Write{Write: *op}
	p, err := change(t, op.Attrs)
	if len(op.Validate) > 0 {
		t.Env = c.task.Env
	}
	if err == nil && op.From == "" {
		t.Content, err = c.content(&op.Content)
	}
	p.then = func(_ context.Context, err error) error {
		op.BackupPath, op.Stdout, op.Stderr = t.BackupPath, t.Stdout, t.Stderr
		return err
	}
	return p, err
}

// change plans an operation that sets attributes.
func change(op transport.Op, attrs abi.Attrs) (plan, error) {
	if attrs.Mode != nil && *attrs.Mode&^0o7777 != 0 {
		return plan{}, fmt.Errorf("the mode %#o has more than permission bits", *attrs.Mode)
	}
	return plan{remote: op}, nil
}
