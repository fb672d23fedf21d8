package transport

import (
	"fmt"

	"github.com/drover-run/drover/sdk/abi"
)

// A Request is what an operation asks, apart from its reply and its streams. It is
// plain data, in the ABI's encoding, so it can be compared and stored. It holds every
// path, argument and variable, and so may hold a secret.
type Request string

// RequestOf returns what op asks. A [Poll] has no request, since the ABI has no such operation.
func RequestOf(op Op) (_ Request, ok bool) {
	message, ok := op.(abi.Named)
	if !ok {
		return "", false
	}
	encoded, err := abi.Append(make([]byte, 0, 256), 0, 0, message)
	return Request(encoded), err == nil
}

// Op returns a new operation that asks r, and has no streams yet.
func (r Request) Op() (Op, error) {
	envelope, _, err := abi.Next(string(r))
	if err != nil {
		return nil, err
	}
	create, known := operations[envelope.Name]
	if !known {
		return nil, fmt.Errorf("a session has no operation %.64q", envelope.Name)
	}
	op := create()
	return op, envelope.Read(op)
}

var operations = map[string]func() abi.Op{
	"stat": create[Stat], "glob": create[Glob], "read": create[Read], "list": create[List], "expand": create[Expand],
	"write": create[Write], "mkdir": create[Mkdir], "remove": create[Remove], "link": create[Link], "change": create[Change],
	"exec": create[Exec], "powershell": create[PowerShell], "dial": create[Dial],
}

func create[T any, P interface {
	*T
	abi.Op
}]() abi.Op {
	return P(new(T))
}

// Fields implements [abi.Message].
func (op *Expand) Fields(f *abi.Fields) {
	f.Strings("env", &op.Env)
	op.Expand.Fields(f)
}

// Fields implements [abi.Message].
func (op *Write) Fields(f *abi.Fields) {
	f.Strings("env", &op.Env)
	op.Write.Fields(f)
}

// Fields implements [abi.Message].
func (op *PowerShell) Fields(f *abi.Fields) {
	f.Strings("env", &op.Env)
	f.String("json", &op.Params)
	op.PowerShell.Fields(f)
}
