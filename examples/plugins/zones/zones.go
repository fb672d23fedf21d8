// Zones is a strategy that keeps at most so many hosts of each rack in flight.
// Racks go on side by side, and each host runs the whole play, handlers included.
package main

import (
	"cmp"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

func init() {
	sdk.Register(sdk.Strategy[zones]("zones"))
	sdk.Needs(abi.Grants{Variables: []string{"rack"}})
}

func main() {}

type zones struct {
	limit          int
	variable, fact string
}

func (z *zones) Declare(s *sdk.Spec) {
	s.Doc("Keeps at most so many hosts of each rack in flight.")
	s.Needs(abi.Grants{}) // the options decide what it reads
	s.Int(&z.limit, "limit", "How many hosts of one rack may be in flight.").Default(1)
	s.String(&z.variable, "variable", "The host variable that names the rack, if not rack.").Grant("variables")
	s.String(&z.fact, "fact", "Or else the fact, without ansible_. An earlier play or the cache must have it.").Grant("facts")
	s.Exclusive("variable", "fact")
}

// A rack is the hosts that share a limit.
type rack struct {
	waiting  []int
	inFlight int
}

type standing int

const (
	waiting standing = iota
	inFlight
	done
)

func (z *zones) Run(r *sdk.Rollout) error {
	if z.limit < 1 {
		return &abi.Error{Message: sdk.Sprintf("limit cannot be %d", z.limit), Remedy: "make it 1 or more"}
	}
	rackOf, err := z.racks(r)
	if err != nil {
		return err
	}
	hosts := make([]standing, len(r.Hosts))
	for events := range r.Events() {
		for _, e := range events {
			if e.Done {
				if hosts[e.Host] == inFlight {
					rackOf[e.Host].inFlight--
				}
				hosts[e.Host] = done
			}
		}
		for _, e := range events {
			for k := rackOf[e.Host]; k.inFlight < z.limit && len(k.waiting) > 0; k.waiting = k.waiting[1:] {
				if host := k.waiting[0]; hosts[host] == waiting {
					hosts[host] = inFlight
					k.inFlight++
					r.RunToEnd(host)
				}
			}
		}
	}
	return nil
}

// racks returns each host's rack. To guess one could take a whole rack down.
func (z *zones) racks(r *sdk.Rollout) ([]*rack, error) {
	var query abi.Query
	for host := range r.Hosts {
		query.Hosts = append(query.Hosts, host)
	}
	name := cmp.Or(z.fact, z.variable, "rack")
	if z.fact != "" {
		query.Facts = []string{name}
	} else {
		query.Names = []string{name}
	}
	if err := r.Do(&query); err != nil {
		return nil, err
	}
	named, rackOf := map[string]*rack{}, make([]*rack, len(r.Hosts))
	for host, answer := range query.Answers {
		v := append(answer.Values, answer.FactValues...).At(name)
		if v == nil {
			return nil, &abi.Error{Message: sdk.Sprintf("%s has no %s", r.Hosts[host], name), Remedy: "define it for every host of the play"}
		}
		// As text, so that 7 from one inventory file and "7" from another are one rack.
		key := sdk.Sprintf("%v", v)
		if named[key] == nil {
			named[key] = new(rack)
		}
		rackOf[host] = named[key]
		rackOf[host].waiting = append(rackOf[host].waiting, host)
	}
	return rackOf, nil
}
