// Package schema describes TOML playbooks and task files to editors, as a JSON
// Schema made from the loader's keywords and the actions' declarations. Call [New].
//
// It checks names, and only suggests values, since any value may be a template.
package schema

import (
	"bytes"
	"encoding/json"
	"maps"

	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/sdk/abi"
)

// version changes when a definition is renamed or removed.
const version = "1"

type object = map[string]any

func ref(name string) object    { return object{"$ref": "#/definitions/" + name} }
func listOf(item object) object { return object{"type": "array", "items": item} }

// New returns the schema, as draft 7, which is what editors of TOML read.
func New(actions []abi.Declaration) ([]byte, error) {
	words := playbook.Words()
	tasks := listOf(ref("task"))
	nested := object{
		"pre_tasks": tasks, "tasks": tasks, "post_tasks": tasks, "handlers": listOf(ref("handler")),
		"block": listOf(ref("handler")), "rescue": listOf(ref("handler")), "always": listOf(ref("handler")),
		"roles": listOf(ref("role")), "loop_control": ref("loop_control"),
		"vars_prompt": object{"anyOf": []object{listOf(ref("prompt")), ref("prompt")}},
	}
	keys := func(lists ...[]string) object {
		properties := object{}
		for _, list := range lists {
			for _, name := range list {
				if properties[name] = nested[name]; nested[name] == nil {
					properties[name] = object{}
				}
			}
		}
		return properties
	}
	closed := func(properties object) object {
		return object{"type": "object", "properties": properties, "additionalProperties": false}
	}
	definitions := object{
		"play":         closed(keys(words.Play, []string{"import_playbook", fqcn.InBuiltin("import_playbook"), "when"})),
		"role":         object{"type": []string{"string", "object"}, "properties": keys(words.Role)},
		"loop_control": closed(keys(words.LoopControl)),
		"prompt":       closed(keys(words.Prompt)),
	}
	calls := object{}
	for _, d := range actions {
		definitions[d.Name] = action(d)
		for _, name := range append([]string{d.Name}, d.Aliases...) {
			calls[name], calls[abi.ShortName(name)] = ref(d.Name), ref(d.Name)
		}
	}
	// A task may have any other key, which could name a Python module.
	maps.Copy(calls, keys(words.Block, words.Task))
	definitions["task"] = object{"type": "object", "properties": calls}
	definitions["handler"] = object{"allOf": []object{ref("task"), {"properties": keys(words.Handler)}}}

	root := closed(object{"play": listOf(ref("play")), "tasks": listOf(ref("handler"))})
	maps.Copy(root, object{
		"$schema": "http://json-schema.org/draft-07/schema#", "$comment": "drover schema, version " + version,
		"title": "A drover playbook or task file", "definitions": definitions,
	})
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(root)
	return text.Bytes(), err
}

// action describes arguments: a line of text, or a table.
func action(d abi.Declaration) object {
	properties := object{}
	for _, arg := range d.Args {
		for _, name := range append([]string{arg.Name}, arg.Aliases...) {
			properties[name] = argument(arg)
		}
	}
	s := object{"type": []string{"string", "object"}, "description": d.Doc, "properties": properties, "additionalProperties": d.Open}
	if d.FreeForm != "" { // such a table stands for text
		s["patternProperties"] = object{"^(raw|vault)$": object{}}
	}
	return s
}

func argument(arg abi.Arg) object {
	if arg.Refused != "" {
		return object{"description": "Not built in: " + arg.Refused, "deprecated": true}
	}
	s := object{"description": arg.Doc}
	switch arg.Default.(type) {
	case string, bool, int, int64, float64:
		s["default"] = arg.Default
	}
	if len(arg.Choices) > 0 {
		s["anyOf"] = []object{{"enum": arg.Choices}, {}}
	} else if arg.Type == abi.TypeBool {
		s["anyOf"] = []object{{"type": "boolean"}, {}}
	}
	return s
}
