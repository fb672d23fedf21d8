// Guest is the tests' Go module. Its main plugins submit whatever messages their
// arguments spell out, by the names that sdk/ABI.md gives them.
package main

import (
	"strings"
	"time"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

func init() {
	sdk.Register(
		sdk.Action[do]("do"), sdk.Action[patient]("patient"), sdk.Action[checking]("checking"), sdk.Action[typed]("typed"), sdk.Action[clumsy]("clumsy"),
		sdk.Filter[help]("help"), sdk.Strategy[canary]("canary"), sdk.Connection[relay]("relay"),
	)
}

func main() {}

// spelled is a dict whose "op" is its name, and whose "want" lists reply fields.
type spelled struct {
	request, reply abi.Dict
	abi.Outcome
}

func spell(v any, known abi.Dict) *spelled {
	s := &spelled{request: substitute(v, known).(abi.Dict)}
	want, _ := s.request.At("want").(string)
	for name := range strings.FieldsSeq(want) {
		s.reply.Set(name, nil)
	}
	return s
}

// substitute replaces each "@name" by an argument's handle or an earlier reply.
func substitute(v any, known abi.Dict) any {
	switch v := v.(type) {
	case string:
		if name, ok := strings.CutPrefix(v, "@"); ok {
			return known.At(name)
		}
	case []any:
		for i := range v {
			v[i] = substitute(v[i], known)
		}
	case abi.Dict:
		for i := range v {
			v[i].Value = substitute(v[i].Value, known)
		}
	}
	return v
}

func (s *spelled) MessageName() string { return s.request.At("op").(string) }

func (s *spelled) Fields(f *abi.Fields) {
	for i := range s.request {
		f.Value(s.request[i].Key.(string), &s.request[i].Value)
	}
	f.Reply()
	for i := range s.reply {
		f.Value(s.reply[i].Key.(string), &s.reply[i].Value)
	}
}

type do struct {
	batches              []any
	file, template, dest sdk.File
	password             abi.Handle
	together             bool
}

func (d *do) Declare(s *sdk.Spec) {
	s.List(&d.batches, "batches", "")
	s.Bool(&d.together, "together", "Start all batches before waiting for any.")
	s.File(&d.file, "file", "")
	s.Template(&d.template, "template", "")
	s.Destination(&d.dest, "dest", "")
	s.Secret(&d.password, "password", "")
}

// Run gives "replies": for each operation its error's code, or its wanted fields.
// An operation marked "hide" gives nothing.
func (d *do) Run(h *sdk.Host, r *sdk.Result) error {
	known := abi.DictOf("file", d.file.Handle, "template", d.template.Handle, "dest", d.dest.Handle, "password", d.password)
	var all []*spelled
	var started []sdk.Batch
	var last error
	for _, batch := range d.batches {
		var ops []abi.Op
		for _, v := range batch.([]any) {
			all = append(all, spell(v, known))
			ops = append(ops, all[len(all)-1])
		}
		if started = append(started, h.Start(ops...)); d.together {
			continue
		}
		last = started[len(started)-1].Wait()
		for _, op := range all {
			for _, pair := range op.reply {
				known.Set(pair.Key.(string), pair.Value)
			}
		}
	}
	for _, b := range started {
		_ = b.Wait()
	}
	var replies []any
	for _, op := range all {
		switch {
		case op.Err != nil && abi.AsError(op.Err).Code != "":
			replies = append(replies, abi.AsError(op.Err).Code)
		case op.Err != nil:
			replies = append(replies, op.Err.Error())
		case op.request.At("hide") == nil:
			replies = append(replies, op.reply)
		}
	}
	r.Set("replies", replies)
	if last != nil && abi.ErrUnreachable.Is(abi.AsError(last)) {
		return last
	}
	return nil
}

type patient struct{ do }

func (p *patient) Declare(s *sdk.Spec) {
	p.do.Declare(s)
	s.Reconnects()
}

type checking struct{ do }

func (c *checking) Declare(s *sdk.Spec) {
	c.do.Declare(s)
	s.CheckMode()
}

type typed struct {
	path, token, line string
	paths             []string
	count             sdk.Optional[int]
	others            abi.Dict
}

func (t *typed) Declare(s *sdk.Spec) {
	s.CheckMode()
	s.Path(&t.path, "path", "").Aliases("dest")
	s.Paths(&t.paths, "paths", "")
	s.String(&t.token, "token", "").NoLog()
	s.String(&t.line, "line", "").FreeForm()
	sdk.Opt(s.Int, &t.count, "count", "")
	s.Others(&t.others)
}

func (t *typed) Run(h *sdk.Host, r *sdk.Result) error {
	h.Warn("token %s", t.token)
	r.Changed = !h.Check
	r.Dict = abi.DictOf("path", t.path, "paths", t.paths, "stdout", t.line+t.token, "counted", t.count.Set, "others", t.others)
	return nil
}

type clumsy struct{ how string }

func (c *clumsy) Declare(s *sdk.Spec) { s.String(&c.how, "how", "") }

func (c *clumsy) Run(h *sdk.Host, r *sdk.Result) error {
	switch c.how {
	case "index":
		r.Set("letter", c.how[len(c.how):][:1][0:h.Verbosity+9])
	case "goroutine":
		go panic("out on a limb")
		select {}
	case "type":
		r.Set("duration", time.Second)
	case "sleep":
		h.Sleep(time.Hour)
	}
	r.Set("kept", 1)
	return sdk.Errorf("it is %s", c.how).Fix("try again")
}

type help struct{}

func (help) Declare(*sdk.Spec) {}

func (help) Apply(input any) (any, error) {
	if d, ok := input.(abi.Dict); !ok || d.At("op") == nil {
		return input, nil
	}
	op := spell(input, nil)
	err := sdk.Help(op)
	return op.reply, err
}

type canary struct{ by string }

func (c *canary) Declare(s *sdk.Spec) { s.String(&c.by, "by", "").Default("rack") }

// Run takes the hosts one by one, fails those without a rack, and asks between.
func (c *canary) Run(r *sdk.Rollout) error {
	r.Next()
	for host, name := range r.Hosts {
		query := abi.Query{Hosts: []int{host}, Names: []string{c.by}}
		if err := r.Do(&query); err != nil {
			return err
		}
		if rack := query.Answers[0].Values.At(c.by); rack == nil {
			r.Fail("no rack", host)
		} else {
			r.Status("%s in %v", name, rack)
			r.RunToEnd(host)
		}
		r.Next()
		r.Sleep(time.Minute)
		if approved, err := r.Ask(name, "go on?"); err != nil || !approved {
			r.Stop("not approved")
			return err
		}
	}
	return nil
}

// relay carries a session over HTTP, to a server that runs the processes.
type relay struct{ url string }

func (c *relay) Declare(s *sdk.Spec) { s.String(&c.url, "url", "").From("ansible_relay_url") }

func (c *relay) Connect(call *sdk.Call) (abi.Handle, error) {
	accept, poll := abi.Accept{}, abi.HTTP{URL: c.url + "/poll"}
	batches := []sdk.Batch{call.Start(&accept), call.Start(&poll)}
	for {
		var err error
		if i := call.WaitAny(batches...); i == 0 {
			body := accept.Data + strings.Join(accept.Argv, "\x00")
			err = call.Do(&abi.HTTP{Method: "POST", URL: sdk.Sprintf("%s/%s/%d", c.url, string(accept.Request), accept.Process), Body: &abi.Content{Data: body}})
			batches[0] = call.Start(&accept)
		} else if err = poll.Err; err == nil {
			err = call.Do(emission(poll.Data))
			batches[1] = call.Start(&poll)
		}
		if err != nil {
			return 0, err
		}
	}
}

// emission reads "PROCESS KIND DATA".
func emission(event string) *abi.Emit {
	parts := strings.SplitN(event, " ", 3)
	process, _ := sdk.ParseJSON(parts[0])
	emit := &abi.Emit{Process: process.(int), Exited: parts[1] == "exit"}
	if parts[1] == "stdout" {
		emit.Stdout = parts[2]
	} else {
		emit.Stderr = parts[2]
	}
	return emit
}
