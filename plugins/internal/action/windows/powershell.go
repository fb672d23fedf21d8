package windows

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

var (
	//go:embed powershell.ps1
	runnerScript string
	//go:embed powershell_host.cs
	hostSource string
	//go:embed powershell_pack.ps1
	packScript string
)

// maxDepth bounds the serialization of objects that refer to themselves.
const maxDepth = 50

type powerShell struct {
	guard
	script, dir, errorAction string
	executable               string
	arguments                []string
	path                     sdk.File
	remote                   bool
	parameters               abi.Dict
	sensitive                []any
	depth                    int
}

func (a *powerShell) Declare(s *sdk.Spec) {
	s.Doc("Runs a PowerShell script on Windows, in a runspace of its own, and returns its output as values. " +
		"The script may set Changed, Failed, Result and Diff of $Ansible, and read CheckMode, Verbosity and Tmpdir. " +
		"In check mode it runs, with -WhatIf, only if it has [CmdletBinding(SupportsShouldProcess)].")
	s.Platform(abi.Windows)
	s.CheckMode()
	s.String(&a.script, "script", "The script's text.")
	s.File(&a.path, "path", "The script's file, in place of script.")
	s.Bool(&a.remote, "remote_src", "path is on the target.")
	s.Dict(&a.parameters, "parameters", "The script's parameters, by name.")
	s.List(&a.sensitive, "sensitive_parameters", "More parameters, each with a name. One with a value arrives as a SecureString, "+
		"one with username and password as a PSCredential.").NoLog()
	s.String(&a.dir, "chdir", "The location to start in, of any provider.")
	a.declare(s)
	s.String(&a.errorAction, "error_action", "The script's $ErrorActionPreference.").Default("continue").Choices("continue", "silently_continue", "stop")
	s.Int(&a.depth, "depth", "How many levels of a value are returned, up to 50. What lies deeper becomes text.").Default(2)
	s.Path(&a.executable, "executable", "Another PowerShell to run it in, such as pwsh.exe.")
	s.Strings(&a.arguments, "arguments", "Options for that executable, such as -Sta.")
	s.RequiredIf("arguments", nil, "executable")
	s.Exclusive("script", "path")
	s.OneOf("script", "path")
	s.Returns("output", "The objects that the script wrote.")
	s.Returns("result", "The value of $Ansible.Result.")
	s.Returns("error", "Its error records. Only one that ends the script fails the task.")
	s.Returns("warning", "Its warnings. Also verbose, debug and information.")
	s.Returns("host_out", "What it wrote to the host or the console. Also host_err.")
}

func (a *powerShell) Run(h *sdk.Host, r *sdk.Result) error {
	sensitive, secrets, err := parseSensitive(a.sensitive)
	if err != nil {
		return err
	}
	if a.depth < 0 || a.depth > maxDepth {
		return sdk.Errorf("depth is %d, and must be from 0 to %d", a.depth, maxDepth)
	}
	r.Dict = abi.DictOf("result", abi.Dict{}, "host_out", "", "host_err", "")
	for _, stream := range []string{"output", "error", "warning", "verbose", "debug", "information"} {
		r.Set(stream, []any{})
	}
	if stopped, err := a.stops(h, r); stopped || err != nil {
		return err
	}
	remotePath, err := a.load(h)
	if err != nil {
		return err
	}
	answer, err := a.invoke(h, abi.DictOf("Script", a.script, "Path", remotePath, "Parameters", a.parameters, "Sensitive", sensitive,
		"Location", a.dir, "OnError", strings.ReplaceAll(a.errorAction, "_", ""), "Depth", a.depth,
		"Verbosity", h.Verbosity, "HostSource", hostSource))
	if err != nil {
		return err
	}
	return conclude(r, answer, secrets)
}

// unpack is the command line of another PowerShell, so it has no quotation mark.
const unpack = `$job = [Management.Automation.PSSerializer]::Deserialize([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String([Console]::In.ReadToEnd())))
$ErrorActionPreference, $ProgressPreference, $given = 'Stop', 'SilentlyContinue', $job.Given
$answer = & ([scriptblock]::Create($job.Runner)) @given
[Console]::Out.Write([char]10 + [Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes($answer)))`

// invoke gives the runner its parameters, and returns its answer.
func (a *powerShell) invoke(h *sdk.Host, given abi.Dict) (abi.Dict, error) {
	dry := h.Check // the runner then runs only a script that supports ShouldProcess, with -WhatIf
	given.Set("Check", dry)
	op := abi.PowerShell{Script: runnerScript, Params: given, Scratch: dry}
	if a.executable != "" {
		op = abi.PowerShell{Script: packScript, Params: abi.DictOf("Runner", runnerScript, "Given", given), ReadOnly: true}
	}
	if err := h.Do(&op); err != nil {
		return nil, err
	}
	text := files.Str(op.Output[0])
	if a.executable != "" {
		argv := slices.Concat([]string{a.executable}, a.arguments, []string{"-NoProfile", "-NonInteractive", "-InputFormat", "None", "-Command", unpack})
		printed, err := tool.Output(h, "run the script in "+a.executable, &abi.Exec{Argv: argv, Stdin: &abi.Content{Data: text}, Scratch: dry})
		if err != nil {
			return nil, err
		}
		decoded, _ := base64.StdEncoding.DecodeString(printed[strings.LastIndexByte(printed, '\n')+1:]) // what is not, is no JSON either
		text = string(decoded)
	}
	parsed, _ := sdk.ParseJSON(text)
	answer, ok := parsed.(abi.Dict)
	if !ok {
		return nil, sdk.Errorf("%s gave no answer", cmp.Or(a.executable, "PowerShell")).Fix("it must be PowerShell 5.1 or later, and the script must not end its process")
	}
	return answer, nil
}

// load brings a script from the controller into a.script. For one on the target it
// returns the path.
func (a *powerShell) load(h *sdk.Host) (remotePath string, err error) {
	switch {
	case a.path.Handle == 0:
		return "", nil
	case a.remote:
		expand := abi.Expand{Text: a.path.Name}
		err = h.Do(&expand)
		return expand.Expanded, err
	}
	load := abi.Load{Content: a.path.Content()}
	if err := h.Do(&load); err != nil {
		return "", err
	}
	text := abi.Recode{Data: load.Data, From: "utf-8-sig"}
	if err := sdk.Help(&text); err != nil {
		return "", sdk.Errorf("%s is not UTF-8 text", a.path.Name).Fix("save it as UTF-8")
	}
	a.script = text.Recoded
	return "", nil
}

// conclude makes a result of the runner's answer.
func conclude(r *sdk.Result, answer abi.Dict, secrets []string) error {
	for _, pair := range field[abi.Dict](answer, "values") {
		r.Set(files.Str(pair.Key), mask(pair.Value, secrets))
	}
	r.Changed = field[bool](answer, "changed")
	if code := field[int](answer, "exit"); code != 0 {
		r.Warn("the script ended with exit %d, which does not fail the task; throw, or set $Ansible.Failed", code)
	}
	if failure, thrown := answer.At("thrown").(string); thrown {
		return sdk.Errorf("%s", mask(cmp.Or(failure, "the script threw an error"), secrets))
	}
	if field[bool](answer, "failed") {
		return sdk.Errorf("the script set $Ansible.Failed")
	}
	return nil
}

// parseSensitive checks sensitive_parameters, and returns them as the runner wants
// them, with their secrets. No error repeats a value.
func parseSensitive(given []any) (parameters []abi.Dict, secrets []string, _ error) {
	for i, item := range given {
		entry, _ := item.(abi.Dict)
		var keys []string
		for _, pair := range entry {
			if pair.Value != nil {
				keys = append(keys, files.Str(pair.Key))
			}
		}
		slices.Sort(keys)
		parameter := abi.DictOf("Name", files.Str(entry.At("name")))
		secret := ""
		switch strings.Join(keys, " ") {
		case "name value":
			secret = files.Str(entry.At("value"))
		case "name password username":
			secret = files.Str(entry.At("password"))
			parameter.Set("User", files.Str(entry.At("username")))
		default:
			return nil, nil, sdk.Errorf("item %d of sensitive_parameters has the keys %v", i+1, keys).
				Fix("give it name and value, or else name, username and password")
		}
		parameter.Set("Secret", secret)
		if parameters = append(parameters, parameter); secret != "" {
			secrets = append(secrets, secret)
		}
	}
	// One secret may hold another.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return parameters, secrets, nil
}

// mask hides secrets in v, changing its lists and dicts in place.
func mask(v any, secrets []string) any {
	switch v := v.(type) {
	case string:
		if slices.Contains(secrets, v) {
			return "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
		}
		for _, secret := range secrets {
			v = strings.ReplaceAll(v, secret, "********")
		}
		return v
	case int:
		if text := strconv.Itoa(v); slices.Contains(secrets, text) {
			return mask(text, secrets)
		}
	case []any:
		for i := range v {
			v[i] = mask(v[i], secrets)
		}
	case abi.Dict:
		for i := range v {
			v[i] = abi.Pair{Key: mask(v[i].Key, secrets), Value: mask(v[i].Value, secrets)}
		}
	}
	return v
}
