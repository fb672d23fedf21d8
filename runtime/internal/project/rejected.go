package project

import (
	"errors"
	"io/fs"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// rejectedActions reads the file of plugin_filters_cfg, and returns where it names each
// action. A file that makes no sense is an error, since it is meant to hold tasks back.
func (p *Project) rejectedActions() (map[string]problem.Pos, error) {
	path, origin := p.Settings.PluginFilters, p.Settings.Origin("plugin_filters_cfg")
	if path == "" {
		return nil, nil
	}
	file, err := p.Reader.File(path)
	if errors.Is(err, fs.ErrNotExist) {
		if origin != config.FromDefault {
			p.options.warn(problem.At(problem.Pos{File: origin}, "%w, so no action is rejected", err).Fix("correct plugin_filters_cfg").Error())
		}
		return nil, nil
	} else if err != nil {
		return nil, problem.Locate(problem.Pos{File: origin}, err)
	}
	if version := file.Field("filter_version"); version == nil || value.Str(version.Scalar) != "1.0" {
		return nil, problem.At(problem.Pos{File: path}, "filter_version must be 1.0").Fix(`add filter_version: "1.0"`)
	}
	list := file.Field("module_rejectlist")
	if list == nil || !list.Null() && list.Kind != source.List {
		return nil, problem.At(problem.Pos{File: path}, "module_rejectlist must be a list").Fix("list under it the actions that no task may name")
	}
	rejected := map[string]problem.Pos{}
	for _, item := range list.Items {
		name, ok := item.Text()
		if !ok {
			return nil, problem.At(item.Pos, "module_rejectlist holds %s", item.Describe()).Fix("give an action's name")
		}
		rejected[name] = item.Pos
	}
	return rejected, nil
}
