package transport

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport/internal/shell"
)

const temporaryPrefix = ".drover-"

func temporaryName() string { return temporaryPrefix + rand.Text()[:16] }

// attrsText returns a command that gives paths, which are shell text, the attributes.
func attrsText(a abi.Attrs, follow bool, paths string) string {
	flag, chmod := " -h", "_dchmod"
	if follow {
		flag, chmod = "", "chmod"
	}
	var commands []string
	// The owner comes first, since a new one clears the set-ID bits.
	if a.Owner != "" || a.Group != "" {
		commands = append(commands, "_dchown "+shell.Join(flag, a.Owner, a.Group))
	}
	if a.Mode != nil {
		// With fewer than five digits, GNU chmod keeps a folder's set-ID bits.
		commands = append(commands, fmt.Sprintf("%s %05o", chmod, *a.Mode))
	}
	touch := func(which string, t time.Time) {
		if t = t.UTC(); !t.IsZero() {
			commands = append(commands, "_dtouch "+shell.Join(which+flag, t.Format("2006-01-02 15:04:05.000000000"), t.Format("200601021504.05")))
		}
	}
	if a.Accessed.Equal(a.Modified) {
		touch("", a.Modified)
	} else {
		touch("-a", a.Accessed)
		touch("-m", a.Modified)
	}
	if len(commands) == 0 {
		return "true"
	}
	return strings.Join(commands, " "+paths+" && ") + " " + paths
}

// mkdirText creates folders that all have the attributes of the first.
func mkdirText(ops ...*Mkdir) string {
	var folders []string
	for _, op := range ops {
		for dir, name := split(op.Path); name != "" && dir+name != "./."; dir, name = split(dir) {
			folders = append(folders, dir+name)
		}
	}
	slices.Sort(folders)
	folders = slices.Compact(folders)
	// Whether a path through .. exists is known only once those before it do.
	each := ""
	if slices.ContainsFunc(folders, func(folder string) bool { return strings.HasSuffix(folder, "/..") || strings.HasSuffix(folder, "/.") }) {
		for _, folder := range folders {
			each += " && _dmkdir " + shell.Quote(folder)
		}
	}
	create, a := `mkdir -p "$@"`, ops[0].Attrs
	if a.Mode != nil && *a.Mode&0o300 == 0o300 {
		// Not every mkdir sets all of a mode, but so no folder is ever more open than asked.
		create = fmt.Sprintf(`mkdir -p -m %05o "$@"`, *a.Mode)
	} else {
		// Children before parents, so that a mode without x does not shut them out.
		slices.Reverse(folders)
	}
	create += " && " + attrsText(a, true, `"$@"`)
	return "_dmake() { " + create + "; }" + cmp.Or(each, " && _dmkdir "+shell.Join(folders...))
}

func changeText(op *Change) string {
	if len(op.More) == 0 {
		return attrsText(op.Attrs, op.Follow, word(op.Path))
	}
	paths := []string{anchor(op.Path)}
	for _, path := range op.More {
		paths = append(paths, anchor(path))
	}
	return "set -- " + shell.Join(paths...) + " && " + attrsText(op.Attrs, op.Follow, `"$@"`)
}

func removeText(ops ...*Remove) string {
	text := "rm -rf"
	for _, op := range ops {
		// With a slash at its end, a link would be followed.
		text += " " + word(strings.TrimRight(op.Path, "/"))
	}
	return text
}

func linkText(op *Link) string {
	flag := "-s"
	if op.Hard {
		flag = ""
	}
	dir, name := split(op.Path)
	return "_dlink " + shell.Join(flag, op.Target, dir+name, dir+temporaryName())
}
