package file

import (
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type tempfile struct{ state, dir, prefix, suffix string }

func (t *tempfile) Declare(s *sdk.Spec) {
	s.Doc("Makes a private file or directory with a new name.")
	s.String(&t.state, "state", "Which to make.").Default("file").Choices("file", "directory")
	s.Path(&t.dir, "path", "The directory to make it in. The default is $TMPDIR, or /tmp.")
	s.String(&t.prefix, "prefix", "How its name starts.").Default("ansible.")
	s.String(&t.suffix, "suffix", "How its name ends.")
	s.Returns("path", "Its absolute path.")
}

func (t *tempfile) Run(h *sdk.Host, r *sdk.Result) error {
	if strings.Contains(t.prefix+t.suffix, "/") {
		return sdk.Errorf("prefix and suffix must be parts of a file name, without a slash").Fix("name the directory with path")
	}
	dir, create := `"${TMPDIR:-/tmp}"`, `set -C && true >"$p"`
	if t.dir != "" {
		dir = sdk.Quote(files.Operand(t.dir))
	}
	if t.state == "directory" {
		create = `mkdir "$p"`
	}
	// Busybox's mktemp takes no suffix. Both ways to create fail if the name is taken.
	run := abi.Exec{Script: `cd ` + dir + ` && umask 077 && n=$(mktemp -u XXXXXXXX) && p=${PWD%/}/` +
		sdk.Quote(t.prefix) + `${n##*/}` + sdk.Quote(t.suffix) + ` && ` + create + ` && printf %s "$p"`}
	if err := files.Apply(h, &run); err != nil {
		return err
	}
	r.Changed = true
	r.Set("path", run.Stdout)
	made := abi.Stat{Path: run.Stdout}
	err := h.Do(&made)
	files.Describe(r, made.Entry)
	return err
}
