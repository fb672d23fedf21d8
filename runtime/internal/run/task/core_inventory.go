package task

import (
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

func addHost(x *execution, args value.Dict) (*result, error) {
	name, port := inventory.SplitPort(x.eval.Text("name", first(args, "name", "hostname", "host"), ""))
	if name == "" {
		return nil, problem.New("name, host or hostname needs to be provided")
	}
	groups := x.names("groups", first(args, "groupname", "groups", "group"))
	variables := args.Delete("name", "hostname", "groupname", "groups")
	if port != 0 {
		variables = variables.Set("ansible_ssh_port", port)
	}
	var layer vars.Layer
	for key, v := range variables.All() {
		if marked, ok := x.marked.Get(key); ok && !lang.Constant(marked) {
			v = marked
		}
		layer.Put(value.Str(key), vars.Var{Value: v, Pos: x.work.Task.Pos})
	}
	if x.eval.Err != nil {
		return nil, x.eval.Err
	}
	if secret.Touched(x.ctx) {
		layer.Conceal()
	}
	changed, err := x.runner.Inventory.AddHost(name, groups, layer)
	res := &result{values: value.DictOf("changed", changed, "add_host",
		value.DictOf("host_name", name, "groups", value.Strings(groups), "host_vars", variables))}
	if changed {
		res.added = name
	}
	return res, err
}

// names reads a list, or text with commas.
func (x *execution) names(keyword string, v any) []string {
	var names []string
	for _, text := range x.eval.Texts(keyword, v) {
		for name := range strings.SplitSeq(text, ",") {
			if name = strings.TrimSpace(name); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

func groupBy(x *execution, args value.Dict) (*result, error) {
	group := strings.ReplaceAll(x.eval.Text("key", args.At("key"), ""), " ", "-")
	if group == "" {
		return nil, problem.New("the 'key' param is required when using group_by")
	}
	parents := x.eval.Texts("parents", orElse(args.At("parents"), "all"))
	for i, parent := range parents {
		parents[i] = strings.ReplaceAll(parent, " ", "-")
	}
	if x.eval.Err != nil {
		return nil, x.eval.Err
	}
	turn := inventory.Turn{Task: x.work.Task, Rank: x.work.Place.Rank()}
	changed, err := x.runner.Inventory.AddToGroup(x.work.Host.Name, group, parents, turn)
	for _, late := range x.work.Entry.Latecomers(group) {
		if turn.Rank = late.Rank; err == nil {
			_, err = x.runner.Inventory.AddToGroup(late.Host, group, parents, turn)
		}
	}
	return &result{values: value.DictOf("changed", changed, "add_group", group, "parent_groups", value.Strings(parents))}, err
}
