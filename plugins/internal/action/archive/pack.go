package archive

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A codec is the filters that compress a stream and undo that.
type codec struct {
	programs         []string
	compress, expand string
}

var codecs = map[string]codec{
	"tar": {nil, "cat", "cat"},
	"gz":  {[]string{"gzip"}, "gzip -c", "gzip -dc"},
	"bz2": {[]string{"bzip2"}, "bzip2 -c", "bzip2 -dc"},
	"xz":  {[]string{"xz"}, "xz -c", "xz -dc"},
	"zip": {programs: []string{"zip", "unzip"}},
}

// The scripts below find the members' names on their standard input, and these variables.
const preamble = `root=$1 old=$2 new=$3 first=$4 tolerated=$5
unset TAR_OPTIONS GZIP BZIP BZIP2 XZ_OPT XZ_DEFAULTS ZIP ZIPOPT UNZIP UNZIPOPT
`

// Each way to pack defines these functions:
//
//	plain     prints the sources, uncompressed
//	unpacked  prints the same of the old archive
//	pack      writes the new one
//	members   lists an archive by what counts as a change
const (
	// The stream is the same for the same files, since it holds no time but that of their last change.
	// tar's status 1 says that a file changed while it was read.
	tarFunctions = `plain() {
	tar -C "$root" -cf - --format=posix --pax-option=exthdr.name=%d/PaxHeaders/%f,delete=atime,delete=ctime \
		--no-recursion --no-unquote --null -T - || [ $? = "$tolerated" ]
}
members() { expand <"$1" | tar --full-time -tvf - | tr -s ' ' | sed 's/\(:[0-9][0-9]\)\.[0-9]* /\1 /' | sort; }
` + streamFunctions

	fileFunctions = `plain() { cat <"$first"; }
members() { echo "$1"; }
` + streamFunctions

	streamFunctions = `unpacked() { expand <"$old"; }
pack() { { plain || : >"$new.failed"; } | compress >"$new" && [ ! -e "$new.failed" ]; }
`

	// Its plain is for a single file.
	zipFunctions = `plain() { printf '%s\n' "$first" && cat <"$root/$first"; }
unpacked() { unzip -Z1 /dev/stdin <"$old" && unzip -p /dev/stdin <"$old"; }
pack() { case $new in /*) ;; *) new=$PWD/$new ;; esac; (cd "$root" && zip -q -X -MM -nw "$new" -@); }
members() { unzip -v /dev/stdin <"$1" | sed -n 's/^.* [0-9][0-9]:[0-9][0-9] \([0-9a-f]\{8\}\)  /\1 /p' | sort; }
`
)

// compare succeeds if the old archive is whole, and holds exactly what a new one would.
const compare = `{ plain || echo unreadable; } | { { unpacked || echo damaged; } </dev/null | cmp -s - /dev/fd/3; } 3<&0`

// write makes the new archive, with the old one's attributes, and says if it has the same members.
const write = `pack || exit
[ -e "$old" ] || exit 0
cp --attributes-only --preserve=all "$old" "$new" && touch "$new" || exit
[ "$(members "$old" 2>&1)" != "$(members "$new")" ] || echo alike`

// script returns the operation that runs one of the scripts above.
func (a *archive) script(text string, p plan, old, fresh string) *abi.Exec {
	c := codecs[a.format]
	functions, separator := "compress() { "+c.compress+"; }\nexpand() { "+c.expand+"; }\n", "\x00"
	switch {
	case a.format == "zip":
		functions, separator = zipFunctions, "\n"
	case p.bundle:
		functions += tarFunctions
	default:
		functions += fileFunctions
	}
	first, names, tolerated := "", "", "1"
	if len(p.names) > 0 {
		first, names = p.names[0], strings.Join(p.names, separator)+separator
	}
	if a.remove { // what the archive missed would be lost
		tolerated = "0"
	}
	run := tool.Script(preamble+functions+text, files.Operand(cmp.Or(p.root, ".")), files.Operand(old), fresh, first, tolerated)
	run.Stdin = &abi.Content{Data: names}
	return run
}

// apply brings the archive up to date, and then removes the sources.
func (a *archive) apply(h *sdk.Host, r *sdk.Result, found survey, p plan) error {
	dest, current := found.dest, false
	if dest.Exists() && (a.format != "zip" || len(p.names) == 1) {
		look := tool.Scratch(a.script(compare, p, dest.Path, "")) // too costly to run unasked
		if err := h.Do(look); err != nil {
			return err
		}
		current = look.Status == 0
	}
	var err error
	if current && a.format != "zip" {
		// Ansible writes the archive on every run, and what prunes old archives goes by that.
		err = files.Apply(h, tool.Command("touch", "-c", "--", dest.Path))
	} else {
		err = files.Stage(h, files.Dir(dest.Path), func(dir string) error {
			changed, err := a.replace(h, p, dest, files.Join(dir, "new."+a.format), current)
			r.Changed = changed
			return err
		})
	}
	if err != nil {
		return err
	}
	removals := make([]abi.Op, len(p.doomed))
	for i, path := range p.doomed {
		removals[i] = &abi.Remove{Path: path}
	}
	return h.Apply(r, removals...)
}

// replace writes the archive at staged, and moves it into place once it has its owner and mode.
func (a *archive) replace(h *sdk.Host, p plan, dest destination, staged string, current bool) (changed bool, _ error) {
	node := dest.Node
	if !node.Exists() {
		node = node.Fresh(abi.File)
	}
	change, err := a.Plan(node)
	if err != nil {
		return false, err
	}
	run := a.script(write, p, dest.Path, staged)
	if err := tool.Apply(h, nil, "cannot write "+dest.name, run); err != nil {
		return false, err
	}
	early := files.Change{Path: staged, Attrs: change.Attrs}
	err = files.Apply(h, append(early.Ops(), tool.Command("mv", "-fT", "--", staged, dest.Path))...)
	return err == nil && (change.Needed() || !current && run.Stdout == ""), err
}
