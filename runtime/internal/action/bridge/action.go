package bridge

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// An Action is what an action plugin needs beyond its [hostfuncs.Task].
type Action struct {
	Module  *Module
	Written string // its name in the task
	Title   string // the task's name
	Pos     problem.Pos
	Args    []any // as they were written
	// Delegate is the host of delegate_to, or "".
	Delegate string

	Lang   *lang.Engine
	Reader Vault
	Scope  lang.Scope

	// Login is the task's target without become, and Route says how both are reached.
	Login hostfuncs.Target
	Route abi.Login

	// RunModule runs a module by name, without any action plugin that goes with it.
	RunModule func(ctx context.Context, name string, task hostfuncs.Task) (value.Dict, error)
	// RunNative runs the built-in action with a name, unless there is none that takes the task.
	RunNative func(ctx context.Context, name string, task hostfuncs.Task) (_ value.Dict, ran bool, _ error)
	// Unrecorded is the task's Project for the plugin's temporary files, which no resume can find again.
	Unrecorded hostfuncs.Project
}

// Keys of an action plugin's result that are for the run, and not for the playbook.
const (
	ShowKey  = "_ansible_verbose_always"
	NoLogKey = "_ansible_no_log"
	// RaisedKey marks a failure that failed_when and until have no say in.
	RaisedKey = "_drover_raised"
)

// inspect imports the module's action plugin, and reports whether it runs on one host for all.
func (m *Module) inspect() (once bool, err error) {
	c, name := m.catalog, fqcn.Bare(m.Name)
	instead := `write it as a Wasm action, with "drover plugin new"`
	if m.Path != "" {
		instead = fmt.Sprintf("if the module works without it, put ignore_plugins = [%q] there", name)
	}
	if err := c.Forbid("action", name, m.Plugin, instead); err != nil {
		return false, err
	}
	var answer any
	if _, err = c.pluginCore(); err == nil && c.ImportsPlugins() {
		ctx, cancel := context.WithTimeout(context.Background(), loadTime)
		defer cancel()
		answer, err = c.actions.ask(ctx, c, m.request(), nil)
	}
	return answer == true, unloadable("action", name, m.Plugin, err)
}

func (m *Module) request() value.Dict {
	return value.DictOf("kind", string(actions), "path", m.Plugin, "folders", m.catalog.pluginFolders(actions, filters, tests, lookups))
}

// RunAction runs an action plugin on the controller, and returns its result, failed or not.
func RunAction(ctx context.Context, a Action, task hostfuncs.Task) (value.Dict, error) {
	c, name := a.Module.catalog, fqcn.Bare(a.Module.Name)
	h, err := c.actions.running(c)
	if err != nil {
		return value.Dict{}, err
	}
	c.Announce("action", name)
	r := &actionRun{
		Action: a, task: task, scratch: h.dir, informant: informant{lang: a.Lang, reader: a.Reader, scope: a.Scope},
		session: session{name: name, login: hostfuncs.Gate(a.Login, task.Check), become: hostfuncs.Gate(task.Target, task.Check)},
	}
	answer, err := h.ask(ctx, a.Module.request().Merge(r.describe()), r.answer)
	if err != nil && r.unreachable == nil {
		err = errors.Join(err, r.session.sweep(ctx))
	}
	result := dictAt(answer)
	switch {
	case ctx.Err() != nil && err != nil:
		return value.Dict{}, err
	case r.unreachable != nil && (err != nil || result.Has("unreachable")):
		return value.Dict{}, r.unreachable
	case err != nil:
		return value.Dict{}, fmt.Errorf("the action plugin %s failed: %w", name, err)
	}
	if result.At(NoLogKey) == true { // before the journal has it
		secret.Touch(ctx)
	}
	return pluginResult(name, result)
}

// An actionRun is one run of an action plugin.
type actionRun struct {
	Action
	task        hostfuncs.Task
	scratch     string // the plugin's temporary files are below it
	informant   informant
	session     session
	unreachable error // from the last request, if that lost the host
}

// describe gives the attributes of the objects that Ansible hands a plugin. No password is among them.
func (r *actionRun) describe() value.Dict {
	var environment, options value.Dict
	for _, pair := range r.task.Env {
		name, v, _ := strings.Cut(pair, "=")
		environment = environment.Set(name, v)
	}
	for option, argument := range map[string]string{"host": "host", "remote_addr": "host", "port": "port", "remote_user": "user"} {
		if v, ok := r.Route.Arguments.Get(argument); ok {
			options = options.Set(option, v)
		}
	}
	if port, ok := value.Int(options.At("port")); ok {
		options = options.Set("port", port)
	}
	shared := value.DictOf("check_mode", r.task.Check, "diff", r.task.Diff, "no_log", r.task.NoLog,
		"connection", r.Route.Connection, "remote_user", options.At("remote_user"), "port", options.At("port"),
		"become", r.task.Target.Becomes(), "become_user", orNil(r.Route.BecomeUser), "become_method", orNil(r.Route.BecomeMethod))
	address, given := options.Get("host")
	if !given {
		address = r.task.Host
	}
	return value.DictOf("verbosity", r.task.Verbosity, "literals", literals(r.Args), "options", wrap(options), "context", wrap(shared.Set("remote_addr", address)),
		"task", wrap(shared.Merge(value.DictOf(
			"name", r.Title, "action", r.Written, "_resolved_action", r.Module.Name, "args", r.task.Args, "file", r.Pos.File, "line", max(r.Pos.Line, 1),
			"delegate_to", orNil(r.Delegate), "environment", []any{environment}))))
}

// literals lists the text that is written out in arguments, apart from any that could pass for a template.
func literals(written []any) []any {
	found := []any{}
	for _, v := range written {
		switch v := lang.Parts(lang.Plain(v)).(type) {
		case string:
			if !strings.Contains(v, "{{") && !strings.Contains(v, "{%") && !strings.Contains(v, "{#") && !strings.HasPrefix(v, "#jinja2:") {
				found = append(found, v)
			}
		case []any:
			found = append(found, literals(v)...)
		case value.Dict:
			for _, item := range v.All() {
				found = append(found, literals([]any{item})...)
			}
		}
	}
	return found
}

func orNil(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func (r *actionRun) answer(ctx context.Context, need string, details value.Dict) (answer any, err error) {
	switch need {
	case "module", "action":
		answer, err = r.perform(ctx, need == "module", details)
	case "exec", "put", "fetch", "scratch", "reset":
		answer, err = r.session.answer(ctx, need, details)
	default:
		return r.informant.answer(ctx, need, details)
	}
	if r.unreachable = nil; isUnreachable(err) {
		r.unreachable = err
	}
	return answer, err
}

func isUnreachable(err error) bool {
	_, is := errors.AsType[*transport.UnreachableError](err)
	return is
}

// perform runs a module or a built-in action for the plugin. It gives nil for an action that drover leaves to Ansible.
func (r *actionRun) perform(ctx context.Context, module bool, details value.Dict) (any, error) {
	name, task := value.Str(details.At("name")), r.task
	task.Args, task.Env, task.Unread = dictAt(details, "args"), nil, false
	task.Check, task.Diff, task.NoLog = details.At("check") == true, details.At("diff") == true, task.NoLog || details.At("no_log") == true
	for name, v := range dictAt(details, "environment").All() {
		task.Env = append(task.Env, value.Str(name)+"="+value.Str(v))
	}
	if src, _ := task.Args.At("src").(string); strings.HasPrefix(src, r.scratch+string(filepath.Separator)) {
		task.Project = r.Unrecorded
	}
	if details.At("become") == false && task.Target.Becomes() { // the plugin has taken it off its connection
		task.Target = r.Login
	}
	if name == r.Written {
		name = r.Module.Name
	}
	var result value.Dict
	var err error
	ran := true
	if module {
		result, err = r.RunModule(ctx, name, task)
	} else {
		result, ran, err = r.RunNative(ctx, name, task)
	}
	if bad, ok := errors.AsType[*problem.BadArguments](err); ok { // which a module reports in its result
		return value.DictOf("failed", true, "msg", bad.Error()), nil
	} else if !ran {
		return nil, err
	}
	return result, err
}

// pluginResult drops what is Ansible's own business, and refuses what asks more of the run than drover does.
func pluginResult(name string, result value.Dict) (value.Dict, error) {
	for _, key := range []string{"add_host", "add_group", "ansible_stats"} {
		if result.Has(key) {
			return value.Dict{}, problem.New("the action plugin %s returned %s, which drover cannot carry out", name, key).
				Fix("register what it finds, and use add_host, group_by or set_stats in a later task")
		}
	}
	plain := plainResult(result)
	for _, key := range []string{ShowKey, NoLogKey} {
		plain = plain.Set(key, result.At(key))
	}
	return plain, nil
}
