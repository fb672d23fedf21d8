package setup

import (
	_ "embed"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/winpath"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// This file gathers the facts of a Windows target, by windows.ps1.

//go:embed windows.ps1
var windowsScript string

func windowsSubsets() []subset {
	return []subset{
		{name: "date_time", minimal: true},
		{name: "distribution", minimal: true},
		{name: "env", minimal: true},
		{name: "local", minimal: true},
		{name: "platform", minimal: true, aliases: "dns"},
		{name: "powershell_version", minimal: true},
		{name: "user", minimal: true},
		{name: "hardware", aliases: "bios memory processor uptime"},
		{name: "network", aliases: "all_ipv4_addresses all_ipv6_addresses interfaces"},
		{name: "windows_domain"},
	}
}

func (a *setup) runOnWindows(h *sdk.Host, r *sdk.Result) error {
	chosen, err := choose(windowsSubsets(), a.subsets)
	if err != nil {
		return err
	}
	names := make([]string, len(chosen))
	for i, s := range chosen {
		names[i] = s.name
	}
	probe := abi.PowerShell{Script: windowsScript, Params: abi.DictOf("Subsets", names, "Timeout", max(a.timeout, 0)), ReadOnly: true}
	if err := h.Do(&probe); err != nil {
		return sdk.Errorf("gather facts: %w", err)
	}
	var f facts
	for _, item := range probe.Output {
		if found, ok := item.(abi.Dict); ok {
			f.addWindows(found)
		} else {
			f.warn("some facts are missing: %v", item)
		}
	}
	// On Windows any user may make the default folder, and so must not have it run.
	if slices.Contains(names, "local") && a.factPath != "" && a.factPath != defaultFactPath {
		if err := f.addWindowsLocal(h, a.factPath); err != nil {
			return err
		}
	}
	a.report(r, f)
	return nil
}

func (f *facts) addWindows(found abi.Dict) {
	for _, fact := range found {
		if now, ok := fact.Value.(abi.Dict); ok && fact.Key == "date_time" {
			fact.Value = windowsDateTime(now)
		}
		f.add(fact.Key, fact.Value)
	}
}

// windowsDateTime has the fields of [dateTime], but writes the zone as Windows does.
func windowsDateTime(now abi.Dict) abi.Dict {
	offset, _ := now.At("offset").(string)
	d := dateTime(sdk.Sprintf("%v %s - %v", now.At("epoch"), strings.ReplaceAll(offset, ":", ""), now.At("nanoseconds")))
	d.Set("tz", now.At("zone"))
	d.Set("tz_offset", offset)
	return slices.DeleteFunc(d, func(p abi.Pair) bool { return p.Key == "tz_dst" })
}

// localScripts give the fact of a file with their extension.
var localScripts = map[string]string{
	".json": `param([string] $Path) [IO.File]::ReadAllText($Path)`,
	".ps1":  `param([string] $Path) $env:PSExecutionPolicyPreference = 'Bypass'; & (Get-Item -LiteralPath $Path -Force)`,
}

// addWindowsLocal makes each NAME.ps1 and NAME.json in dir the fact ansible_NAME.
func (f *facts) addWindowsLocal(h *sdk.Host, dir string) error {
	list := abi.List{Path: dir, Depth: 1, Follow: true}
	if err := h.Do(&list); errors.Is(err, abi.ErrNotFound) {
		f.warn("fact_path %s does not exist", dir)
		return nil
	} else if err != nil {
		return sdk.Errorf("fact_path: %w", err)
	}
	for _, e := range list.Entries {
		extension := path.Ext(e.Path)
		script, known := localScripts[strings.ToLower(extension)]
		if !known || e.Kind != abi.File {
			continue
		}
		file := winpath.Join(dir, e.Path)
		run := abi.PowerShell{Script: script, Params: abi.DictOf("Path", file), Scratch: true}
		err := h.Do(&run)
		var fact any = run.Output
		if len(run.Output) == 1 {
			fact = run.Output[0]
		}
		if text, ok := fact.(string); ok && strings.EqualFold(extension, ".json") {
			fact, err = sdk.ParseJSON(text)
		}
		if err != nil {
			f.warn("%s gave no fact: %v", file, err)
			continue
		}
		f.list.Set("ansible_"+strings.TrimSuffix(e.Path, extension), fact)
	}
	return nil
}
