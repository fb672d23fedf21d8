package winrmtest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// outputLinger is how long an ended process's children may hold its output open.
const outputLinger = 100 * time.Millisecond

// An output holds what a command has written until it is received.
type output struct {
	changed chan struct{}

	mu     sync.Mutex
	parts  []stream
	done   bool
	status int
}

func (sh *shell) newOutput(command string) *output {
	o := &output{changed: make(chan struct{}, 1)}
	sh.outputs.Store(command, o)
	return o
}

func (o *output) change(apply func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	apply()
	select {
	case o.changed <- struct{}{}:
	default:
	}
}

// add keeps a part, which no reply splits.
func (o *output) add(name string, part []byte) {
	o.change(func() { o.parts = append(o.parts, stream{Name: name, Data: slices.Clone(part)}) })
}

func (o *output) finish(status int) { o.change(func() { o.done, o.status = true, status }) }

// receive waits for something to tell, [MS-WSMV] 3.1.4.14.
func (o *output) receive(ctx context.Context, q *request) (string, *fault) {
	ctx, cancel := context.WithTimeout(ctx, q.timeout)
	defer cancel()
	for {
		if body := o.take(q.Body.Desired.Command, q.Header.MaxEnvelopeSize); body != "" {
			return "<rsp:ReceiveResponse>" + body + "</rsp:ReceiveResponse>", nil
		}
		select {
		case <-o.changed:
		case <-ctx.Done():
			return "", timedOut
		}
	}
}

// take returns the parts that fit in an envelope, and at least one if there is any.
func (o *output) take(command string, envelope int) string {
	const overhead = 1500
	o.mu.Lock()
	defer o.mu.Unlock()
	var body strings.Builder
	for len(o.parts) > 0 && (body.Len() == 0 || body.Len()+len(o.parts[0].Data)*4/3+overhead < envelope) {
		fmt.Fprintf(&body, `<rsp:Stream Name="%s" CommandId="%s">%s</rsp:Stream>`, o.parts[0].Name, command, o.parts[0].Data)
		o.parts[0], o.parts = stream{}, o.parts[1:]
	}
	if o.done && len(o.parts) == 0 {
		fmt.Fprintf(&body, `<rsp:CommandState CommandId="%s" State="%s/CommandState/Done"><rsp:ExitCode>%d</rsp:ExitCode></rsp:CommandState>`,
			command, shellURI, uint32(o.status))
	}
	return body.String()
}
