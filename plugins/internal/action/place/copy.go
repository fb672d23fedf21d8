package place

import (
	"strings"

	"github.com/drover-run/drover/plugins/internal/content"
	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type copier struct {
	placer
	src             sdk.File
	content         any
	remote, decrypt bool
	localFollow     sdk.Optional[bool]
}

func (c *copier) Declare(s *sdk.Spec) {
	s.Doc("Copies a file or a tree to the target, or writes given text to a file.")
	s.File(&c.src, "src", "The file or directory to copy. A directory with a final / gives only its contents.")
	s.Raw(&c.content, "content", "The file's text, in place of src. A list or mapping is written as JSON.")
	c.declare(s)
	s.Bool(&c.remote, "remote_src", "src is on the target. A file then keeps its times. One that replaces another keeps its source's mode too, and nothing of the old file. In a tree every mode is kept, and mode applies only to the top directory.")
	s.Bool(&c.decrypt, "decrypt", "Decrypt a vaulted source.").Default(true)
	sdk.Opt(s.Bool, &c.localFollow, "local_follow", "Copy what the links in a tree point to, and not the links. The default is true unless remote_src is.")
}

func (c *copier) Run(h *sdk.Host, r *sdk.Result) error {
	switch {
	case c.src.Name == "" && c.content == nil:
		return sdk.Errorf("src (or content) is required")
	case c.src.Name != "" && c.content != nil:
		return sdk.Errorf("src and content are mutually exclusive")
	case c.dest == "":
		return sdk.Errorf("dest is required")
	case c.content != nil:
		return c.place(h, r, content.Text(files.Str(c.content)))
	case c.remote:
		return c.fromTarget(h, r)
	}
	look := abi.Inspect{Content: abi.Content{Handle: c.src.Handle, Raw: !c.decrypt}, Checksum: "sha1"}
	if err := h.Do(&look); err != nil {
		return err
	}
	c.origin = look.Entry.Path
	if look.Entry.Kind == abi.Directory {
		return c.controllerTree(h, r)
	}
	src := content.Source{Entry: look.Entry, Content: look.Content}
	src.Path = files.Base(c.src.Name)
	return c.place(h, r, src)
}

func (c *copier) fromTarget(h *sdk.Host, r *sdk.Result) error {
	path, err := files.Expand(h, c.src.Name)
	if err != nil {
		return err
	}
	c.origin, c.detailed = path, true
	look := abi.Stat{Path: path, Follow: true, Checksum: "sha1"}
	md5 := abi.Stat{Path: path, Follow: true, Checksum: "md5"}
	seen, ops := c.sight(h, files.Base(path))
	dest := abi.Stat{Path: c.dest, Follow: true}
	if h.Check && strings.HasSuffix(c.dest, "/") {
		ops = append(ops, &dest)
	}
	_ = h.Do(append(ops, &look, &md5)...) // settle looks at the destination's errors
	switch {
	case look.Err != nil:
		return look.Err
	case look.Entry.Kind == abi.Absent:
		return sdk.Errorf("Source %s not found", path).Fix("with remote_src it must be on the target")
	case look.Entry.Access&4 == 0:
		return sdk.Errorf("Source %s not readable", path).Fix("use become, or change its mode")
	}
	switch look.Entry.Kind {
	case abi.Directory:
		return c.targetTree(h, r, path, look.Entry)
	case abi.File:
	default:
		return sdk.Errorf("Cannot copy invalid source '%s': not a file", path)
	}
	if dest.Entry.Kind == abi.Absent {
		r.Set("src", path)
		c.foreseeDest(r)
		return nil
	}
	src := content.Source{Entry: look.Entry, Remote: path}
	src.Path = files.Base(path)
	if err = c.settle(h, r, src, seen); err == nil && r.At("checksum") != nil {
		r.Set("md5sum", md5.Entry.Checksum)
	}
	return err
}
