package script

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/drover-run/drover/sdk/abi"
)

// The keywords that every operation takes, beside its fields.
const (
	ignoreKeyword  = "ignore_errors"
	changedKeyword = "changed"
)

// badStatus is the code of a program's status other than zero, or of an HTTP status from 400.
// The ABI calls those results, but a script that forgot to look would go on as if all were well.
const badStatus = "status"

// A request is an operation that has not been sent, and how to judge its reply.
type request struct {
	opaque
	op      abi.Op
	changes bool

	ignoreAll bool
	codes     []string
	statuses  []int
}

func newRequest(op abi.Op, args starlark.Tuple, named []starlark.Tuple) (*request, error) {
	r := &request{opaque: "operation", op: op}
	var fields []starlark.Tuple
	var changes *bool
	for _, pair := range named {
		var err error
		switch name, _ := starlark.AsString(pair[0]); name {
		case ignoreKeyword:
			err = within(name, r.ignore(pair[1]))
		case changedKeyword:
			err = within(name, set(&changes, pair[1]))
		default:
			fields = append(fields, pair)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := fill(op, args, fields); err != nil {
		return nil, err
	}
	if r.changes = abi.ClaimedEffect(op) != abi.Looks; changes != nil {
		r.changes = *changes
	}
	return r, nil
}

func (r *request) ignore(v starlark.Value) error {
	switch v := v.(type) {
	case starlark.Bool:
		r.ignoreAll = bool(v)
		return nil
	case *starlark.List, starlark.Tuple:
		for item := range starlark.Elements(v.(starlark.Iterable)) {
			if err := r.ignoreOne(item); err != nil {
				return err
			}
		}
		return nil
	}
	return r.ignoreOne(v)
}

func (r *request) ignoreOne(v starlark.Value) error {
	if code, ok := starlark.AsString(v); ok {
		r.codes = append(r.codes, code)
	} else if status, err := starlark.AsInt32(v); err == nil {
		r.statuses = append(r.statuses, status)
	} else {
		return mismatch(v, "True, an error's code, a status, or a list of those")
	}
	return nil
}

// fresh returns a copy that can take a reply. The script may send r again, and from other calls.
func (r *request) fresh() *request {
	op := reflect.New(reflect.TypeOf(r.op).Elem())
	op.Elem().Set(reflect.ValueOf(r.op).Elem())
	again := *r
	again.op = op.Interface().(abi.Op)
	return &again
}

// changed reports whether the answered operation made a change, or may have.
func (r *request) changed() bool {
	if !r.changes || r.op.Result().Err != nil {
		return false
	}
	said := place[bool](r.op, "changed")
	return said == nil || *said
}

// reply returns the operation's reply, or its error unless that is to be ignored.
func (r *request) reply() (starlark.Value, error) {
	outcome := r.op.Result()
	status, bad := statusOf(r.op)
	if outcome.Err == nil && bad != "" {
		outcome.Err = &abi.Error{Code: badStatus, Message: bad}
	}
	if err := outcome.Err; err != nil && !r.ignoreAll {
		e, _ := errors.AsType[*abi.Error](err)
		if e == nil || !slices.Contains(r.codes, e.Code) && (e.Code != badStatus || !slices.Contains(r.statuses, status)) {
			return nil, failure{error: err}
		}
	}
	return newRecord(r.op, true), nil
}

// statusOf says what is wrong with op's status, if anything is.
func statusOf(op abi.Op) (status int, bad string) {
	var stderr string
	switch op := op.(type) {
	case *abi.HTTP:
		if op.Status >= 400 {
			bad = fmt.Sprintf("the server answered with the status %d", op.Status)
		}
		return op.Status, bad
	case *abi.Exec:
		status, stderr = op.Status, op.Stderr
	case *abi.Run:
		status, stderr = op.Status, op.Stderr
	}
	if status != 0 {
		bad = strings.TrimSuffix(fmt.Sprintf("the program ended with the status %d: %s", status, strings.TrimSpace(stderr)), ": ")
	}
	return status, bad
}
