package manual

import (
	"encoding/json"

	"github.com/drover-run/drover/sdk/abi"
)

type jsonPlugin struct {
	Kind      abi.Kind   `json:"kind"`
	Name      string     `json:"name"`
	Aliases   []string   `json:"aliases,omitempty"`
	Doc       string     `json:"doc"`
	CheckMode bool       `json:"check_mode"`
	FreeForm  string     `json:"free_form,omitempty"`
	Args      []jsonArg  `json:"args,omitempty"`
	Rules     []jsonRule `json:"rules,omitempty"`
	Events    []string   `json:"events,omitempty"`
}

type jsonArg struct {
	Name      string   `json:"name"`
	Aliases   []string `json:"aliases,omitempty"`
	Type      abi.Type `json:"type"`
	Doc       string   `json:"doc,omitempty"`
	Required  bool     `json:"required,omitempty"`
	Default   any      `json:"default,omitempty"`
	Choices   []any    `json:"choices,omitempty"`
	Refused   string   `json:"refused,omitempty"`
	Variables []string `json:"variables,omitempty"`
}

type jsonRule struct {
	Kind abi.RuleKind `json:"kind"`
	Args []string     `json:"args"`
	If   string       `json:"if,omitempty"`
	Is   any          `json:"is,omitempty"`
}

// JSON describes plugins for a program, as a list. Its keys are those of a
// declaration in the ABI.
func JSON(plugins []abi.Declaration) ([]byte, error) {
	list := make([]jsonPlugin, len(plugins))
	for i, d := range plugins {
		list[i] = jsonPlugin{Kind: d.Kind, Events: d.Events, Name: d.Name, Aliases: d.Aliases, Doc: d.Doc, CheckMode: d.CheckMode, FreeForm: d.FreeForm}
		for _, a := range d.Args {
			list[i].Args = append(list[i].Args, jsonArg{a.Name, a.Aliases, a.Type, a.Doc, a.Required, plain(a.Default), a.Choices, a.Refused, a.Variables})
		}
		for _, r := range d.Rules {
			list[i].Rules = append(list[i].Rules, jsonRule(r))
		}
	}
	text, err := json.MarshalIndent(list, "", "  ")
	return append(text, '\n'), err
}

// plain turns a declared dict, which is a list of pairs, into a map.
func plain(v any) any {
	dict, ok := v.(abi.Dict)
	if !ok {
		return v
	}
	m := make(map[string]any, len(dict))
	for _, pair := range dict {
		key, _ := pair.Key.(string)
		m[key] = plain(pair.Value)
	}
	return m
}
