package rolling

import (
	"cmp"
	"slices"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A host is what the strategy knows of one.
type host struct {
	index int
	name  string
	mark  string
	wave  int // the last in which its tasks began

	state    state
	outcome  abi.HostOutcome
	unknown  bool // it is held, and its action may have been carried out
	lost     bool // it has failed in this run
	out      bool // the handler before has run on it, and after has not
	caughtUp bool // its tasks were through before its wave began

	spread string
	last   bool
}

type state uint8

const (
	moving state = iota
	parked
	held
	done
)

func (h *host) isParked() bool { return h.state == parked }

// isPending reports whether h is yet to have its wave.
func (h *host) isPending() bool {
	return h.state == parked && !h.lost && (h.mark == untouched || h.mark == updated)
}

func marked(marks ...string) func(*host) bool {
	return func(h *host) bool { return slices.Contains(marks, h.mark) }
}

func filter(hosts []*host, wanted func(*host) bool) (found []*host) {
	for _, h := range hosts {
		if wanted(h) {
			found = append(found, h)
		}
	}
	return found
}

func indexes(hosts []*host) []int {
	list := make([]int, len(hosts))
	for i, h := range hosts {
		list[i] = h.index
	}
	return list
}

// newestFirst puts hosts back in the waves that they had.
func newestFirst(hosts []*host) (waves [][]*host) {
	slices.SortStableFunc(hosts, func(a, b *host) int { return cmp.Compare(b.wave, a.wave) })
	for i, h := range hosts {
		if i == 0 || h.wave != hosts[i-1].wave {
			waves = append(waves, nil)
		}
		waves[len(waves)-1] = append(waves[len(waves)-1], h)
	}
	return waves
}

// A fleet moves a batch's hosts, and waits for them. Its work is in proportion to the
// hosts that it is given, never to the batch.
type fleet struct {
	*sdk.Rollout
	hosts   []*host
	moving  int
	patient retry
}

func newFleet(r *sdk.Rollout, patient retry) fleet {
	f := fleet{Rollout: r, hosts: make([]*host, len(r.Hosts)), moving: len(r.Hosts), patient: patient}
	for i, name := range r.Hosts {
		f.hosts[i] = &host{index: i, name: name}
	}
	r.HoldUnreachable = patient.times > 0
	return f
}

func (f *fleet) where(wanted func(*host) bool) []*host { return filter(f.hosts, wanted) }

// others returns the hosts of the play's other batches.
func (f *fleet) others() ([]*host, error) {
	hosts := make([]*host, f.Earlier+f.Later)
	for i := range hosts {
		hosts[i] = &host{index: len(f.hosts) + i, state: done}
	}
	return hosts, f.learn(hosts)
}

// learn reads hosts' names, marks and waves.
func (f *fleet) learn(hosts []*host) error {
	standings, err := f.Survey(indexes(hosts)...)
	if err != nil {
		return err
	}
	var keys []string
	byKey := map[string]*host{}
	for i, h := range hosts {
		if h.name, h.mark = standings[i].Name, standings[i].Mark; h.mark != untouched {
			keys, byKey[waveOfKey+h.name] = append(keys, waveOfKey+h.name), h
		}
	}
	waves, err := f.Recall(keys...)
	for _, pair := range waves {
		key, _ := pair.Key.(string)
		byKey[key].wave, _ = pair.Value.(int)
	}
	return err
}

func (f *fleet) mark(as string, hosts []*host) {
	hosts = filter(hosts, func(h *host) bool { return h.mark != as })
	for _, h := range hosts {
		h.mark = as
	}
	if !f.Check { // nothing becomes of a host in a check
		f.Mark(as, indexes(hosts)...)
	}
}

// send notes that hosts are about to move, and returns their indexes.
func (f *fleet) send(hosts []*host) []int {
	for _, h := range hosts {
		h.state = moving
	}
	f.moving += len(hosts)
	return indexes(hosts)
}

// await takes in the events that have come, and waits until no host is moving.
func (f *fleet) await() {
	f.note(f.Next(f.Start()))
	for f.moving > 0 {
		f.note(f.Next())
	}
}

func (f *fleet) note(events []abi.HostEvent) {
	for _, e := range events {
		h := f.hosts[e.Host]
		if h.state == moving {
			f.moving--
		}
		h.state, h.outcome, h.unknown = parked, e.Outcome, e.Unknown
		if e.Done {
			h.state = done
		} else if e.Held {
			h.state = held
		}
	}
}

// confirm waits for those of hosts that the play has let go of. That it has halted is then known.
func (f *fleet) confirm(hosts []*host) error {
	standings, err := f.Survey(indexes(hosts)...)
	if err != nil {
		return err
	}
	f.await()
	for i, h := range hosts {
		if h.isParked() && standings[i].Next == nil {
			f.send(hosts[i : i+1])
		}
	}
	f.await()
	return nil
}

// drive advances parked hosts, tries the unreachable ones again, and says which have failed.
// Harmless says that their tasks can be repeated whatever became of them.
func (f *fleet) drive(hosts []*host, advance func(...int), harmless bool) (through, lost []*host) {
	for try, next := 0, hosts; len(next) > 0; try++ {
		advance(f.send(next)...)
		f.await()
		isHeld := func(h *host) bool { return h.state == held }
		if !harmless && !f.patient.unknown {
			f.giveUp("its action may have been carried out, and retry_unreachable has no rerun_unknown",
				filter(next, func(h *host) bool { return isHeld(h) && h.unknown }))
		}
		if next = filter(next, isHeld); try == f.patient.times {
			f.giveUp("no try is left", next)
			break
		}
		f.pause(try, next)
		f.await()
		next = filter(next, isHeld)
	}
	for _, h := range hosts {
		if h.lost = h.state == done && (h.outcome == abi.Failed || h.outcome == abi.Unreachable); h.lost {
			lost = append(lost, h)
		} else {
			through = append(through, h)
		}
	}
	return through, lost
}

func (f *fleet) giveUp(reason string, hosts []*host) {
	if len(hosts) > 0 {
		f.Fail(reason, f.send(hosts)...)
		f.await()
	}
}

func (f *fleet) pause(try int, hosts []*host) {
	if len(hosts) > 0 {
		f.Decide("wait", sdk.Sprintf("%s before retry %d of %d", f.patient.delay.String(), try+1, f.patient.times), indexes(hosts)...)
		f.Sleep(f.patient.delay)
	}
}

// handle runs a handler, if one is named, and tries unreachable hosts again.
func (f *fleet) handle(name string, hosts []*host) (good, bad []*host, _ error) {
	if name == "" {
		return hosts, nil, nil
	}
	for try := 0; len(hosts) > 0; try++ {
		handled, err := f.Handle(name, indexes(hosts)...)
		if err != nil {
			return nil, nil, err
		}
		var again []*host
		for i, h := range hosts {
			switch outcome := handled[i].Outcome; {
			case outcome == abi.OK || outcome == abi.Changed || outcome == abi.Skipped:
				good = append(good, h)
			case outcome == abi.Unreachable && try < f.patient.times:
				again = append(again, h)
			default:
				bad = append(bad, h)
			}
		}
		f.pause(try, again)
		hosts = again
	}
	return good, bad, nil
}

// drop takes those of hosts that are this batch's out of the run.
func (f *fleet) drop(reason string, hosts []*host) {
	f.await()
	hosts = filter(hosts, func(h *host) bool { return h.index < len(f.hosts) && !h.lost })
	for _, h := range hosts {
		h.lost = true
	}
	f.send(filter(hosts, (*host).isParked))
	f.Drop(reason, indexes(hosts)...)
	f.await()
}
