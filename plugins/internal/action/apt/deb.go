package apt

import (
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
)

// installFiles installs the packages in deb. They go through apt-get, so that they
// and their dependencies are one transaction.
func (a *apt) installFiles(h *sdk.Host, r *sdk.Result, s system) error {
	if a.state != "present" {
		return sdk.Errorf("deb only supports state=present").Fix("remove the package by its name")
	}
	// apt-get knows a file only by its ending, so each gets such a name in here.
	return files.WithScratch(h, "", func(folder string) error {
		paths, err := a.stage(h, folder, s)
		if err != nil || len(paths) == 0 {
			return err
		}
		return a.transact(h, r, append(a.common("install"), paths...))
	})
}

// stage puts the files in folder, and returns those that are not installed yet.
func (a *apt) stage(h *sdk.Host, folder string, s system) (paths []string, _ error) {
	sources := []string{a.deb}
	if !strings.Contains(a.deb, "://") {
		sources = strings.Split(a.deb, ",")
	}
	for i, source := range sources {
		path := folder + "/" + strconv.Itoa(i) + ".deb"
		script := `dpkg-deb -f "$2" Package Version Architecture`
		if !strings.Contains(source, "://") {
			script = `file=$(realpath -e -- "$1") && ln -s "$file" "$2" && ` + script
		} else if _, err := download(h, source, path, true); err != nil {
			return nil, err
		}
		control, err := tool.Output(h, "Unable to install package "+public(source), tool.Script(script, public(source), path))
		if err != nil {
			return nil, err
		}
		needed, err := needsFile(control, s, a.force || a.downgrade)
		if err != nil {
			return nil, err
		}
		paths = append(paths, tool.Flag(needed, path)...)
	}
	return paths, nil
}

// needsFile decides about the package whose control fields are given.
func needsFile(control string, s system, downgrade bool) (bool, error) {
	have := s.packages[s.key(field(control, "Package")+":"+field(control, "Architecture"))]
	order := compareVersions(field(control, "Version"), have.version)
	if have.complete && order < 0 && !downgrade {
		return false, sdk.Errorf("A later version is already installed").Fix("set allow_downgrade")
	}
	return !have.complete || order != 0, nil
}
