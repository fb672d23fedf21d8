package apt

import (
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// installFiles installs the packages in deb. They go through apt-get, so that they
// and their dependencies are one transaction.
func (a *apt) installFiles(h *sdk.Host, r *sdk.Result, s system) error {
	if a.state != "present" {
		return sdk.Errorf("deb only supports state=present").Fix("remove the package by its name")
	}
	// apt-get knows a file only by its ending, so each gets such a name in here.
	folder, err := tool.Output(h, "mktemp failed", tool.Command("mktemp", "-d"))
	if err != nil {
		return err
	}
	folder = strings.TrimSpace(folder)
	paths, err := a.stage(h, folder, s)
	if err == nil && len(paths) > 0 {
		err = a.transact(h, r, append(a.common("install"), paths...))
	}
	if removal := h.Do(&abi.Remove{Path: folder}); err == nil {
		return removal
	}
	return err
}

// stage puts the files in folder, and returns those that are not installed yet.
func (a *apt) stage(h *sdk.Host, folder string, s system) (paths []string, _ error) {
	sources := []string{a.deb}
	if !strings.Contains(a.deb, "://") {
		sources = strings.Split(a.deb, ",")
	}
	for i, source := range sources {
		path := folder + "/" + strconv.Itoa(i) + ".deb"
		bring := tool.Script(`file=$(realpath -e -- "$1") && ln -s "$file" "$2"`, source, path)
		if strings.Contains(source, "://") {
			bring, source = tool.Download(source, path, true), tool.Public(source)
		}
		describe := tool.Command("dpkg-deb", "-f", path, "Package", "Version", "Architecture")
		if err := h.Do(bring, describe); err != nil {
			return nil, err
		}
		for _, step := range []*abi.Exec{bring, describe} {
			if err := tool.Failure("Unable to install package "+source, step); err != nil {
				return nil, err
			}
		}
		needed, err := needsFile(describe.Stdout, s, a.force || a.downgrade)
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
