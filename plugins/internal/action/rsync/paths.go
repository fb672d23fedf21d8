package rsync

import (
	"path"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// paths returns src and dest as rsync takes them. The one on the side where rsync
// starts is made absolute, and the other is rsync's to resolve.
func (y *synchronize) paths(h *sdk.Host, t route) (src, dest string, err error) {
	if src, dest = y.src.Name, y.dest; y.mode == "push" || t.local {
		src, err = anchor(h, src, y.src.Handle)
	}
	if err == nil && (y.mode == "pull" || t.local) {
		dest, err = anchor(h, dest, 0)
	}
	if y.mode == "pull" {
		return y.remote(t, src), dest, err
	}
	return src, y.remote(t, dest), err
}

// anchor makes a relative path absolute: it is the one on the task's search path,
// or else beside the playbook. Its handle is zero if the host has none for it.
func anchor(h *sdk.Host, name string, handle abi.Handle) (string, error) {
	if strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~") || strings.Contains(name, ":") {
		return name, nil
	}
	variable, err := h.Variable("playbook_dir")
	dir := files.Str(variable)
	if locate := (abi.Locate{Path: dir + "/files/" + name}); handle == 0 && h.Do(&locate) == nil {
		handle = locate.Handle
	}
	found := path.Join(dir, name)
	if look := (abi.Inspect{Content: abi.Content{Handle: handle}}); handle != 0 && h.Do(&look) == nil && look.Entry.Kind != abi.Absent {
		found = path.Clean(look.Entry.Path)
	}
	return found + ending(name, found), err
}

// ending returns what of name makes rsync copy a folder's contents. As in Ansible, a
// final dot counts only for a folder that was found under files.
func ending(name, found string) string {
	switch {
	case strings.HasSuffix(name, "/"):
		return "/"
	case files.Base(name) == "." && strings.HasSuffix(found, path.Join("/files", name)):
		return "/."
	}
	return ""
}

// expand replaces a leading ~ and each $NAME that is set, as they are where rsync starts.
func expand(h *sdk.Host, t route, word string) (string, error) {
	if !t.onController() {
		return files.Expand(h, word)
	}
	if word == "~" || strings.HasPrefix(word, "~/") {
		word = "${HOME}" + word[1:]
	}
	parts := strings.Split(word, "$")
	for i, part := range parts[1:] {
		rest := strings.TrimLeftFunc(part, func(r rune) bool { return r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' })
		name := part[:len(part)-len(rest)]
		if inner, after, ok := strings.Cut(part, "}"); ok && strings.HasPrefix(inner, "{") {
			name, rest = inner[1:], after
		}
		if parts[i+1] = "$" + part; name == "" || name[0] == '-' {
			continue
		}
		read := abi.Run{Argv: []string{"printenv", name}, AsTask: true, ReadOnly: true}
		if err := h.Do(&read); err != nil {
			return "", err
		}
		if read.Status == 0 {
			parts[i+1] = strings.TrimSuffix(read.Stdout, "\n") + rest
		}
	}
	return strings.Join(parts, ""), nil
}
