package child

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/drover-run/drover/runtime"
)

// Main serves one Request, in the current folder.
func Main() error {
	syscall.CloseOnExec(requestFD)
	syscall.CloseOnExec(replyFD)
	in, out := json.NewDecoder(os.NewFile(requestFD, "requests")), json.NewEncoder(os.NewFile(replyFD, "replies"))
	in.DisallowUnknownFields() // the program may have been replaced under its worker
	var r Request
	if err := in.Decode(&r); err != nil {
		return errors.Join(errors.New("only a worker of the same release can run this command"), err)
	}

	ctx, kill := context.WithCancel(context.Background())
	defer kill()
	stopping, stop := context.WithCancel(ctx)
	defer stop()
	f := &fence{kill: kill, grace: r.Grace}
	f.set(r.Lease.Until)
	go f.watch()

	rec := &recorder{mask: r.Mask, log: slog.With("slice", r.Label), items: map[string]runtime.Dict{}}
	var replying sync.Mutex
	say := func(said reply) error {
		replying.Lock()
		defer replying.Unlock()
		return out.Encode(said)
	}
	var known runtime.Mask // the run's own, once it has loaded
	asker := &prompter{
		stopping: stopping, answers: map[int]chan bool{},
		mask: func(text string) string { return rec.text(known.Text(text)) },
		send: func(q question) error { return say(reply{Question: &q}) },
	}
	obey := func(lease Lease) {
		if lease.Stop {
			stop()
		}
		if lease.Kill {
			kill()
		}
	}
	obey(r.Lease)
	go func() {
		for {
			var u update
			switch err := in.Decode(&u); {
			case err != nil: // the worker is gone
				f.extend(time.Now())
				return
			case u.Lease != nil:
				f.extend(u.Lease.Until)
				obey(*u.Lease)
			case u.Answer != nil:
				asker.answerTo(u.Answer.Number) <- u.Answer.Approved
			}
		}
	}()

	log := newLog(r.Mask, func(records []byte) { _ = say(reply{Log: records}) }) // the fence sees to a worker that is gone
	caller := runtime.Caller{Secrets: r.Secrets, Stop: stopping.Done()}
	if r.Asks {
		caller.Prompter = asker
	}
	caller.Loaded = func(loaded runtime.Loaded) error {
		// A plan cannot be masked afterwards, so the run itself must know the credentials.
		if known = loaded.Mask; r.Do == Plan || r.Do == Apply {
			for _, secret := range r.Mask {
				known.Add(secret)
			}
		}
		return nil
	}
	caller.Events = func(e runtime.Event) {
		// The run waits for this, so a process that was frozen starts no task on waking.
		f.holds()
		rec.record(e)
		log.record(e)
	}
	var reporting sync.WaitGroup
	reporting.Go(func() {
		for tick := time.Tick(250 * time.Millisecond); ctx.Err() == nil; {
			select {
			case <-tick:
				_ = say(reply{Progress: new(rec.progressNow())}) // the fence sees to a worker that is gone
			case <-ctx.Done():
			}
		}
	})

	var result Result
	code, planned, err := do(ctx, r, caller, &result)
	if !f.holds() {
		return errors.New("stopped, since the worker is gone or has lost contact with Temporal")
	}
	kill()
	reporting.Wait()
	result.Report = rec.finish(code, err)
	result.Report.Planned = planned
	log.finish(err)
	return say(reply{Result: &result})
}
