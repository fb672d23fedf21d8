package bridge

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	sourcefile "github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

//go:embed callbacks.py
var callbackProgram string

// A CallbackSet is the Python callbacks of a run.
type CallbackSet struct {
	Stdout *Plugin // the one that makes the output, if Python does
	Others []Plugin
}

// Empty reports whether the run needs no Python for callbacks.
func (s CallbackSet) Empty() bool { return s.Stdout == nil && len(s.Others) == 0 }

// StdoutCallback finds the plugin that stdout_callback names, or says why it cannot run.
func (c *Catalog) StdoutCallback() (*Plugin, error) {
	plugin, err := c.named(callbacks, "stdout_callback", c.settings.StdoutCallback)
	if err != nil {
		return nil, err
	}
	return &plugin, c.admit(callbacks, plugin)
}

// Callbacks finds the callbacks with these names, and those that need no enabling. It runs
// none. The error names those that cannot run.
func (c *Catalog) Callbacks(names []string) ([]Plugin, error) {
	return c.enabled(callbacks, "callbacks_enabled", names)
}

// OwnCallback reports whether the project itself has a callback of that name.
func (c *Catalog) OwnCallback(name string) bool {
	collection, _ := split(name)
	return collection == legacy && c.file(callbacks, name) != ""
}

// An Audience is callbacks at work. Set its fields, and call Start. Then call Tell, from
// one goroutine at a time, and at last Close.
type Audience struct {
	Catalog        *Catalog
	Reader         *sourcefile.Reader
	Inventory      *inventory.Inventory
	Stdout, Stderr io.Writer
	// Variables returns those of the present play, and of a host in it unless that is nil.
	Variables func(*inventory.Host) (vars.Stack, error)

	talk *conversation
}

// Start loads the callbacks. Arguments are the command line's, by Ansible's names for them.
func (a *Audience) Start(ctx context.Context, set CallbackSet, arguments value.Dict) (err error) {
	if a.talk, err = a.Catalog.converse(callbacks, callbackProgram, a.Stdout, a.Stderr); err != nil {
		return err
	}
	var plugins []any
	add := func(p Plugin, stdout bool) {
		a.Catalog.Announce(titles[callbacks], p.Name)
		plugins = append(plugins, value.DictOf("name", p.Name, "unasked", p.Unasked, "stdout", stdout))
	}
	if set.Stdout != nil {
		add(*set.Stdout, true)
	}
	for _, p := range set.Others {
		if set.Stdout == nil || p.Path != set.Stdout.Path {
			add(p, false)
		}
	}
	if err = a.Tell(ctx, "load", value.DictOf("plugins", plugins, "arguments", arguments)); err != nil {
		a.Close(ctx)
	}
	return err
}

// Tell has the callbacks take an event, by the name of a method of Run in callbacks.py.
// What they change in the inventory is changed when it returns. After an error, the run
// cannot be what the callbacks would have made of it.
func (a *Audience) Tell(ctx context.Context, event string, fields value.Dict) error {
	changes, err := a.talk.ask(ctx, value.DictOf("event", event, "fields", fields), a.supply)
	if err == nil {
		err = a.apply(changes)
	}
	if err != nil && ctx.Err() == nil {
		return problem.New("the Python callbacks cannot go on: %w", err).Fix("mend the callback; or to run without it, add its name to ignore_plugins in drover.toml")
	}
	return err
}

func (a *Audience) supply(need value.Dict) (any, error) {
	switch need.At("need") {
	case "groups":
		groups := []any{}
		for name := range a.Inventory.Groups().Scope.Names() {
			group, _ := a.Inventory.Group(name)
			groups = append(groups, value.DictOf("name", name, "hosts", hostNames(group.Hosts), "children", value.Strings(group.Children)))
		}
		return groups, nil
	case "hosts":
		pattern := value.Str(need.At("pattern"))
		if !a.Inventory.Matches(pattern) { // which is no cause for a warning here
			return []any{}, nil
		}
		hosts, err := a.Inventory.Match(pattern)
		return hostNames(hosts), err
	}
	var host *inventory.Host
	if name, ok := need.At("host").(string); ok {
		host = &inventory.Host{Name: name}
	}
	stack, err := a.Variables(host)
	return shownVars(stack, a.Reader.Secrets()), err
}

func hostNames(hosts []*inventory.Host) []any {
	names := make([]any, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	return names
}

func (a *Audience) apply(changes value.Dict) error {
	var errs []error
	for group, priority := range dictAt(changes, "priorities").All() {
		n, _ := priority.(int)
		errs = append(errs, a.Inventory.SetPriority(value.Str(group), n))
	}
	for host, text := range dictAt(changes, "hosts").All() {
		if strings.Contains(value.Str(text), secret.Mask) {
			return fmt.Errorf("one has made a variable of %v from a secret, of which it only has the mask", host)
		}
		layer, err := parseVars(a.Reader, text, "a callback's variables")
		if err == nil {
			err = a.Inventory.SetHostVars(value.Str(host), layer)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// Close gives the callbacks callback_timeout to finish, and reports whether they did.
func (a *Audience) Close(ctx context.Context) bool {
	return a.talk.close(ctx, a.Catalog.settings.CallbackTimeout)
}
