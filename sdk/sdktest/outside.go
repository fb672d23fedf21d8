package sdktest

import (
	"errors"
	"slices"

	"github.com/drover-run/drover/sdk/abi"
)

// Lookup looks terms up, and says whether the answer is secret.
func (h *Host) Lookup(name string, terms []any, args abi.Dict) (values []any, secret bool, err error) {
	start := &abi.RunLookup{Terms: terms}
	finish, err := h.complete(abi.Lookup, name, args, start, &start.Plugin, &start.Args, nil)
	return finish.Outputs, finish.Secret, err
}

// Inventory lists an inventory's hosts and groups.
func (h *Host) Inventory(name string, args abi.Dict) ([]abi.InventoryHost, []abi.InventoryGroup, error) {
	start := new(abi.RunInventory)
	finish, err := h.complete(abi.Inventory, name, args, start, &start.Plugin, &start.Args, nil)
	return finish.Hosts, finish.Groups, err
}

// Callback gives a callback each of batches in turn, without the events that it does not
// want, and then ends the run. A real run's last event is "end".
func (h *Host) Callback(name string, args abi.Dict, batches ...[]abi.CallbackEvent) error {
	start := &abi.RunCallback{Check: h.Check}
	_, err := h.complete(abi.Callback, name, args, start, &start.Plugin, &start.Args, &feed{batches: batches})
	return err
}

// complete fills in start's plugin and bound, and makes the call.
func (h *Host) complete(kind abi.Kind, name string, args abi.Dict, start abi.Named, plugin *string, bound *abi.Dict, events *feed) (abi.Finish, error) {
	c := h.begin()
	defer c.end()
	d, err := c.bind(kind, name, args, bound)
	if err != nil {
		return abi.Finish{}, err
	}
	if *plugin, c.feed = d.Name, events; events != nil {
		events.wanted = d.Events
	}
	if err := c.run(start); err != nil {
		return abi.Finish{}, err
	}
	return *c.finish, c.finish.Err
}

// A feed is the events that a callback has yet to take.
type feed struct {
	batches [][]abi.CallbackEvent
	wanted  []string
}

func (f *feed) listen(op *abi.Listen) error {
	if f == nil {
		return errors.New("only a callback can listen")
	}
	for ; len(op.Events) == 0 && len(f.batches) > 0; f.batches = f.batches[1:] {
		for _, e := range f.batches[0] {
			if len(f.wanted) == 0 || slices.Contains(f.wanted, e.Name) {
				op.Events = append(op.Events, e)
			}
		}
	}
	op.Ended = len(f.batches) == 0
	return nil
}
