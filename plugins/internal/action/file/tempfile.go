package file

import (
	"math/rand/v2"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type tempfile struct{ state, dir, prefix, suffix string }

func (t *tempfile) Declare(s *sdk.Spec) {
	s.Doc("Makes a private file or directory with a new name.")
	s.String(&t.state, "state", "Which to make.").Default("file").Choices("file", "directory")
	s.Path(&t.dir, "path", "The directory to make it in. The default is the first of $TMPDIR, $TEMP, $TMP, /tmp and /var/tmp that can be written.")
	s.String(&t.prefix, "prefix", "How its name starts.").Default("ansible.")
	s.String(&t.suffix, "suffix", "How its name ends.")
	s.Returns("path", "Its absolute path.")
}

func (t *tempfile) Run(h *sdk.Host, r *sdk.Result) error {
	name := []byte("12345678")
	for i := range name {
		const letters = "abcdefghijklmnopqrstuvwxyz0123456789_"
		name[i] = letters[rand.N(len(letters))]
	}
	enter := `for d in "$TMPDIR" "$TEMP" "$TMP" /tmp /var/tmp /usr/tmp .; do [ -d "$d" ] && [ -w "$d" ] && break; done; cd "$d"`
	if t.dir != "" {
		enter = "cd " + sdk.Quote(files.Operand(t.dir))
	}
	path, create := t.prefix+string(name)+t.suffix, "mktemp"
	if t.state == "directory" {
		create += " -d"
	}
	if path = sdk.Quote(path); !strings.HasPrefix(t.prefix, "/") {
		path = `${PWD%/}/` + path
	}
	// Only mktemp makes a file private in spite of a default ACL, but not each takes a suffix.
	run := abi.Exec{Utility: true, Script: enter + ` && p=` + path + ` && t=$(` + create + ` "${p%/*}/.drover-XXXXXX") || exit
mv -n "$t" "$p" && [ ! -e "$t" ] || { rm -rf "$t"; echo "could not create $p" >&2; exit 1; }; printf %s "$p"`}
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
