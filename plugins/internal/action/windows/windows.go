// Package windows holds the actions of the ansible.windows collection.
//
// They use the same target operations as any other action. What those cannot do is
// in the .ps1 file beside an action's source, which takes every value as a parameter
// and must run on both Windows PowerShell 5.1 and PowerShell 7.
package windows

import (
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Action[command]("ansible.windows.win_command"),
	sdk.Action[copier]("ansible.windows.win_copy"),
	sdk.Action[file]("ansible.windows.win_file"),
	sdk.Action[ping]("ansible.windows.win_ping"),
	sdk.Action[powerShell]("ansible.windows.win_powershell"),
	sdk.Action[service]("ansible.windows.win_service"),
	sdk.Action[shell]("ansible.windows.win_shell"),
	sdk.Action[stat]("ansible.windows.win_stat"),
	sdk.Action[template]("ansible.windows.win_template"),
}

// ask runs a script that only reads, and outputs one dictionary or nothing. Its parameters are
// alternating names and values.
func ask(h *sdk.Host, script string, params ...any) (abi.Dict, error) {
	op := abi.PowerShell{Script: script, Params: abi.DictOf(params...), ReadOnly: true}
	if err := h.Do(&op); err != nil || len(op.Output) == 0 {
		return nil, err
	}
	answer, ok := op.Output[0].(abi.Dict)
	if !ok || len(op.Output) > 1 {
		return nil, sdk.Errorf("PowerShell gave an unexpected answer: %v", op.Output)
	}
	return answer, nil
}

// field returns a value of an answer, or zero for a null.
func field[T any](answer abi.Dict, name string) T {
	v, _ := answer.At(name).(T)
	return v
}

// texts returns a list of an answer, without its nulls.
func texts(answer abi.Dict, name string) []string {
	list := []string{}
	for _, item := range field[[]any](answer, name) {
		if text, ok := item.(string); ok {
			list = append(list, text)
		}
	}
	return list
}
