// Package abi holds the messages that drover and its Wasm guests exchange, and
// their encoding. Host and guest link the same code. ABI.md, one folder up, is
// the specification.
//
// Every message is an [Envelope] around a body. The structs here, with their
// comments, are the one description of the bodies: tools/abigen makes their methods,
// the Rust and C messages, and the specification's tables. So a new operation is one
// struct: see [Stat].
//
// Guests link this package, so it must not import fmt, reflect or regexp.
package abi

//go:generate go run ../../tools/abigen

// Names in a module's import and export sections.
const (
	ImportModule = "drover_v1"
	Export       = "drover_receive"
)

// Limits on one message.
const (
	MaxBytes = 256 << 20
	MaxItems = 8 << 20
	MaxDepth = 200
)

// A Message is a body whose fields are known.
type Message interface {
	// Fields names each field to f, in any order.
	Fields(f *Fields)
}

// A Named message can travel in an envelope of its own.
type Named interface {
	Message
	// MessageName is the envelope's name.
	MessageName() string
}

// An Op is a message that gets a reply: an operation or a helper. The sender
// sets the fields above its [Outcome], and the reply sets the rest.
type Op interface {
	Named
	Result() *Outcome
	// Effect is what it can do, whoever sent it. See also [ClaimedEffect].
	Effect() Effect
}

// Outcome is the part of its reply that every [Op] has.
type Outcome struct{ Err error }

// Result implements [Op].
func (o *Outcome) Result() *Outcome { return o }

// Done is the name of every reply.
const Done = "done"

// An Envelope is one message whose body has not been read yet.
type Envelope struct {
	Call int // the call that it belongs to
	Op   int // the guest's number for an operation; 0 where no reply is due
	Name string
	// Weight is about how many bytes the body takes once it has been read.
	Weight int
	body   string
}

// Next splits the first envelope from data. What is read from it shares data's
// memory.
func Next(data string) (e Envelope, rest string, err error) {
	d := decoder{data: data}
	if d.length(majorArray) != 4 {
		d.fail("an envelope is an array of four items")
	}
	e.Call, e.Op, e.Name = d.int(), d.int(), d.text()
	if d.peek() != majorMap {
		d.fail("an envelope's body is a map")
	}
	e.body = d.raw()
	e.Weight = len(e.body) + d.items*(MaxBytes/MaxItems)
	return e, d.data[d.at:], d.err
}

// Read sets m's fields from the body.
func (e Envelope) Read(m Message) error { return e.read(m, request) }

// ReadReply sets op's reply fields, and its Err, from the body.
func (e Envelope) ReadReply(op Op) error { return e.read(replyTo{op}, reply) }

func (e Envelope) read(m Message, wanted part) error {
	f := spareFields.Get().(*Fields)
	defer f.recycle()
	f.reading, f.wanted, f.in.data = true, wanted, e.body
	f.readMap(m)
	return f.in.err
}

// Append adds an envelope around m to buf. It fails if m holds something that
// is not a value.
func Append(buf []byte, call, op int, m Named) ([]byte, error) {
	return appendEnvelope(buf, call, op, m.MessageName(), m, request)
}

// AppendReply adds the reply to an operation to buf.
func AppendReply(buf []byte, call, id int, op Op) ([]byte, error) {
	return appendEnvelope(buf, call, id, Done, replyTo{op}, reply)
}

func appendEnvelope(buf []byte, call, op int, name string, m Message, wanted part) ([]byte, error) {
	f := spareFields.Get().(*Fields)
	defer f.recycle()
	f.wanted, f.out.buf = wanted, buf
	f.out.head(majorArray, 4)
	f.out.int(int64(call))
	f.out.int(int64(op))
	f.out.text(name)
	f.writeMap(m)
	if f.out.err != nil {
		return buf, f.out.err
	}
	return f.out.buf, nil
}

// replyTo adds the field that all replies share.
type replyTo struct{ op Op }

func (r replyTo) Fields(f *Fields) {
	r.op.Fields(f)
	f.Reply()
	f.Error("error", &r.op.Result().Err)
}
