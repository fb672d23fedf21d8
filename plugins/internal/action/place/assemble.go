package place

import (
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/content"
	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type assemble struct {
	placer
	src                         sdk.File
	delimiter, pattern          string
	remote, decrypt, skipHidden bool
}

func (a *assemble) Declare(s *sdk.Spec) {
	s.Doc("Joins the files of a directory into one, in the order of their names.")
	s.CheckMode()
	s.File(&a.src, "src", "The directory of fragments.").Required()
	s.Path(&a.dest, "dest", "The file to write.").Required()
	s.Bool(&a.remote, "remote_src", "src is on the target.").Default(true)
	s.String(&a.delimiter, "delimiter", `A line to put between fragments. Escapes such as \n are decoded.`)
	s.String(&a.pattern, "regexp", "Take only the files whose names match this Python pattern.")
	s.Bool(&a.skipHidden, "ignore_hidden", "Leave out the files whose names start with a dot.")
	s.Bool(&a.decrypt, "decrypt", "Decrypt vaulted fragments on the controller.").Default(true)
	s.Bool(&a.follow, "follow", "If dest is a link, write what it points to.")
	a.Editor.Declare(s)
	declareReturns(s)
}

func (a *assemble) Run(h *sdk.Host, r *sdk.Result) error {
	read := a.controllerFragments
	if a.remote {
		read = a.targetFragments
	}
	fragments, err := read(h)
	if err != nil {
		return err
	}
	delimiter := unescape(a.delimiter)
	// On the controller, Ansible ends even a delimiter that has its newline.
	if delimiter != "" && (!a.remote || !strings.HasSuffix(delimiter, "\n")) {
		delimiter += "\n"
	}
	src := content.Text(join(fragments, delimiter))
	md5 := abi.Hash{Algorithm: "md5", Data: src.Content.Data}
	if err := sdk.Help(&md5); err != nil {
		return err
	}
	r.Set("md5sum", md5.Hex)
	if a.remote {
		return a.rewrite(h, r, src)
	}
	a.force, a.detailed, a.origin = true, true, a.src.Name
	err = a.place(h, r, src)
	if diffs, _ := r.At("diff").([]abi.Dict); len(diffs) == 1 {
		r.Set("diff", diffs[0]) // unlike copy's, Ansible's is no list here
	}
	return err
}

// rewrite treats dest as an editor does: a link stays as long as it leads to the right text.
func (a *assemble) rewrite(h *sdk.Host, r *sdk.Result, src content.Source) error {
	a.NoFollow = !a.follow
	done, err := a.Edit(h, r, a.dest, func(files.Text) (files.Text, error) { return files.Text{Data: src.Content.Data, Exists: true}, nil })
	if err != nil {
		return err
	}
	r.Dict = append(r.Dict, abi.DictOf("src", a.src.Name, "dest", a.dest, "checksum", src.Checksum, "msg", "OK")...)
	if done.Backup != "" {
		r.Set("backup_file", done.Backup)
	}
	if done.Content && a.Validate != "" && !h.Check {
		r.Set("validation", abi.DictOf("rc", 0, "stdout", done.Stdout, "stderr", done.Stderr))
	}
	files.Describe(r, done.Entry)
	return nil
}

func (a *assemble) targetFragments(h *sdk.Host) ([]string, error) {
	dir, err := files.Expand(h, a.src.Name)
	if err != nil {
		return nil, err
	}
	look, list := abi.Stat{Path: dir, Follow: true}, abi.List{Path: dir, Depth: 1, Follow: true}
	err = h.Do(&look, &list)
	return a.gather(h, look.Entry, list.Entries, err, func(name string) (abi.Op, *string) {
		read := &abi.Read{Path: files.Join(dir, name)}
		return read, &read.Data
	})
}

func (a *assemble) controllerFragments(h *sdk.Host) ([]string, error) {
	look, walk := abi.Inspect{Content: a.src.Content()}, abi.Walk{Folder: a.src.Handle, Follow: true, Raw: true}
	err := h.Do(&look, &walk)
	return a.gather(h, look.Entry, walk.Entries, err, func(name string) (abi.Op, *string) {
		load := &abi.Load{Content: abi.Content{Handle: a.src.Handle, Below: name, Raw: !a.decrypt}}
		return load, &load.Data
	})
}

// gather reads the chosen entries of dir, whose listing ended with listErr.
func (a *assemble) gather(h *sdk.Host, dir abi.Entry, entries []abi.Entry, listErr error, read func(name string) (abi.Op, *string)) ([]string, error) {
	switch {
	case dir.Kind == abi.Absent:
		return nil, sdk.Errorf("Source (%s) does not exist", a.src.Name).Fix(`for a directory on the controller, set "remote_src: false"`)
	case dir.Kind != abi.Directory && dir.Kind != "":
		return nil, sdk.Errorf("Source (%s) is not a directory", a.src.Name)
	case listErr != nil:
		return nil, listErr
	}
	var names []string
	for _, e := range entries {
		if e.Kind == abi.File && !strings.Contains(e.Path, "/") && (!a.skipHidden || e.Path[0] != '.') {
			names = append(names, e.Path)
		}
	}
	slices.Sort(names)
	matches, err := sdk.Search(a.pattern, names...)
	if err != nil {
		return nil, sdk.Errorf("Invalid Regexp (%v) in \"%s\"", err, a.pattern)
	}
	ops, results := make([]abi.Op, len(matches)), make([]*string, len(matches))
	for i, m := range matches {
		ops[i], results[i] = read(names[m.Index])
	}
	err = h.Do(ops...)
	fragments := make([]string, len(results))
	for i, data := range results {
		fragments[i] = *data
	}
	return fragments, err
}

// join starts each fragment, and each delimiter, on a line of its own.
func join(fragments []string, delimiter string) string {
	var out strings.Builder
	for i, fragment := range fragments {
		if i > 0 {
			if !strings.HasSuffix(fragments[i-1], "\n") {
				out.WriteByte('\n')
			}
			out.WriteString(delimiter)
		}
		out.WriteString(fragment)
	}
	return out.String()
}

// unescape decodes backslash escapes, and keeps a backslash that starts none.
func unescape(text string) string {
	var out strings.Builder
	for text != "" {
		b, rest := text[0], text[1:]
		if b == '\\' && rest != "" {
			octal := min(3, len(rest)-len(strings.TrimLeft(rest, "01234567")))
			n, err := strconv.ParseUint(rest[1:min(3, len(rest))], 16, 8)
			switch i := strings.IndexByte(`abfnrtv\'"`, rest[0]); {
			case i >= 0:
				b, rest = "\a\b\f\n\r\t\v\\'\""[i], rest[1:]
			case rest[0] == 'x' && err == nil && len(rest) >= 3:
				b, rest = byte(n), rest[3:]
			case octal > 0:
				n, _ = strconv.ParseUint(rest[:octal], 8, 16)
				b, rest = byte(n), rest[octal:]
			}
		}
		out.WriteByte(b)
		text = rest
	}
	return out.String()
}
