package task

import (
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/inventory"
	"github.com/drover-run/drover/runtime/internal/secret"
	"github.com/drover-run/drover/runtime/internal/vars"
)

func addHost(c *call, args value.Dict) (*result, error) {
	name, port := inventory.SplitPort(c.eval.Text("name", first(args, "name", "hostname", "host"), ""))
	if name == "" {
		return nil, problem.New("name, host or hostname needs to be provided")
	}
	groups := c.names("groups", first(args, "groupname", "groups", "group"))
	variables := args.Delete("name", "hostname", "groupname", "groups")
	if port != 0 {
		variables = variables.Set("ansible_ssh_port", port)
	}
	var layer vars.Layer
	for key, v := range variables.All() {
		layer.Put(value.Str(key), vars.Var{Value: v, Pos: c.work.Task.Pos})
	}
	if c.eval.Err != nil {
		return nil, c.eval.Err
	}
	if secret.Touched(c.ctx) {
		layer.Conceal()
	}
	changed, err := c.runner.Inventory.AddHost(name, groups, layer)
	res := &result{values: value.DictOf("changed", changed, "add_host",
		value.DictOf("host_name", name, "groups", value.Strings(groups), "host_vars", variables))}
	if changed {
		res.added = name
	}
	return res, err
}

// names reads a list, or text with commas.
func (c *call) names(keyword string, v any) []string {
	var names []string
	for _, text := range c.eval.Texts(keyword, v) {
		for name := range strings.SplitSeq(text, ",") {
			if name = strings.TrimSpace(name); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

func groupBy(c *call, args value.Dict) (*result, error) {
	group := strings.ReplaceAll(c.eval.Text("key", args.At("key"), ""), " ", "-")
	if group == "" {
		return nil, problem.New("the 'key' param is required when using group_by")
	}
	parents := c.eval.Texts("parents", orElse(args.At("parents"), "all"))
	for i, parent := range parents {
		parents[i] = strings.ReplaceAll(parent, " ", "-")
	}
	if c.eval.Err != nil {
		return nil, c.eval.Err
	}
	turn := inventory.Turn{Task: c.work.Task, Rank: c.work.Place.Rank()}
	changed, err := c.runner.Inventory.AddToGroup(c.work.Host.Name, group, parents, turn)
	for _, late := range c.work.Entry.Latecomers(group) {
		if turn.Rank = late.Rank; err == nil {
			_, err = c.runner.Inventory.AddToGroup(late.Host, group, parents, turn)
		}
	}
	return &result{values: value.DictOf("changed", changed, "add_group", group, "parent_groups", value.Strings(parents))}, err
}
