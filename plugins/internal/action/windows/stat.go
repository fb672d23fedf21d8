package windows

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/winpath"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

//go:embed stat.ps1
var statScript string

type stat struct {
	path, algorithm        string
	checksum, size, follow bool
}

func (a *stat) Declare(s *sdk.Spec) {
	s.Doc("Describes a file, directory or link on Windows.")
	s.Platform(abi.Windows)
	s.CheckMode()
	s.Path(&a.path, "path", "What to describe.").Required().Aliases("dest", "name")
	s.Bool(&a.checksum, "get_checksum", "Give a file's checksum.").Default(true)
	s.String(&a.algorithm, "checksum_algorithm", "The kind of checksum.").Default("sha1").Choices("md5", "sha1", "sha256", "sha384", "sha512")
	s.Bool(&a.size, "get_size", "Give the size. A directory's is that of all the files below it.").Default(true)
	s.Bool(&a.follow, "follow", "Describe what a link or junction leads to.")
	s.Returns("stat", "exists and, if that is true: path, filename, extension, size, checksum, owner, attributes, creationtime, lastaccesstime, lastwritetime, "+
		"isarchive, isdir, ishidden, isjunction, islnk, isreadonly, isreg, isshared, sharename, lnk_source, lnk_target, nlink and hlnk_targets.")
}

func (a *stat) Run(h *sdk.Host, r *sdk.Result) error {
	if err := winpath.Check(a.path); err != nil {
		return err
	}
	look := abi.Stat{Path: a.path, Follow: a.follow}
	if a.checksum {
		look.Checksum = a.algorithm
	}
	if err := h.Do(&look); err != nil && a.checksum {
		return sdk.Errorf("%w", err).Fix(`for a file that is locked or may not be read, set "get_checksum: false"`)
	} else if err != nil {
		return err
	}
	e := look.Entry
	if e.Kind == abi.Absent {
		r.Set("stat", abi.DictOf("exists", false))
		return nil
	}
	path := a.path
	if a.follow {
		path = cmp.Or(e.Resolved, path)
	}
	details, err := ask(h, statScript, "Path", path, "Measure", a.size && e.Kind != abi.Symlink)
	if err == nil {
		r.Set("stat", describe(e, details))
	}
	return err
}

// describe completes what the script found by what follows from it, and from e.
func describe(e abi.Entry, details abi.Dict) abi.Dict {
	attributes := strings.Split(field[string](details, "attributes"), ", ")
	has := func(attribute string) bool { return slices.Contains(attributes, attribute) }
	link := e.Kind == abi.Symlink
	d := slices.Concat(abi.DictOf("exists", true), details, abi.DictOf(
		"isreg", e.Kind == abi.File, "islnk", link && !field[bool](details, "isjunction"),
		"isdir", has("Directory"), "isarchive", has("Archive"), "ishidden", has("Hidden"), "isreadonly", has("ReadOnly")))
	if e.Checksum != "" {
		d.Set("checksum", e.Checksum)
	}
	if link {
		d.Set("lnk_source", e.Resolved)
		d.Set("lnk_target", e.LinkTarget)
	}
	return d
}
