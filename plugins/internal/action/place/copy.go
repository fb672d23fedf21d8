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
	checksum        string
	remote, decrypt bool
	localFollow     sdk.Optional[bool]
}

func (c *copier) Declare(s *sdk.Spec) {
	s.Doc("Copies a file or a tree to the target, or writes given text to a file.")
	s.File(&c.src, "src", "The file or directory to copy. A directory with a final / gives only its contents.")
	s.Raw(&c.content, "content", "The file's text, in place of src. A list or mapping is written as JSON.")
	c.declare(s)
	s.Bool(&c.remote, "remote_src", "src is on the target. A file that replaces another then keeps its source's mode, as does all of a tree, where mode applies only to the top directory.")
	s.Bool(&c.decrypt, "decrypt", "Decrypt a vaulted source.").Default(true)
	sdk.Opt(s.Bool, &c.localFollow, "local_follow", "Copy what the links in a tree point to, and not the links. The default is true unless remote_src is.")
	s.String(&c.checksum, "checksum", "The SHA-1 that the source must have.")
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
		return c.fromText(h, r)
	case c.remote:
		return c.fromTarget(h, r)
	}
	look := abi.Inspect{Content: abi.Content{Handle: c.src.Handle, Raw: !c.decrypt}, Checksum: "sha1"}
	if err := h.Do(&look); err != nil {
		return err
	}
	r.Set("src", look.Entry.Path)
	if look.Entry.Kind == abi.Directory {
		return c.controllerTree(h, r)
	}
	src := content.Source{Entry: look.Entry, Content: look.Content}
	src.Path = files.Base(c.src.Name)
	if err := c.verify(r, src); err != nil {
		return err
	}
	return c.place(h, r, src)
}

func (c *copier) verify(r *sdk.Result, src content.Source) error {
	if c.checksum == "" || strings.EqualFold(c.checksum, src.Checksum) {
		return nil
	}
	r.Set("checksum", src.Checksum)
	r.Set("expected_checksum", c.checksum)
	return sdk.Errorf("Copied file does not match the expected checksum. Transfer failed.").Fix("check the source, or correct checksum")
}

func (c *copier) fromText(h *sdk.Host, r *sdk.Result) error {
	src := content.Text(files.Str(c.content))
	if err := c.verify(r, src); err != nil {
		return err
	}
	return c.place(h, r, src)
}

func (c *copier) fromTarget(h *sdk.Host, r *sdk.Result) error {
	path, err := files.Expand(h, c.src.Name)
	if err != nil {
		return err
	}
	look := abi.Stat{Path: path, Follow: true, Checksum: "sha1"}
	md5 := abi.Stat{Path: path, Follow: true, Checksum: "md5"}
	seen, ops := c.sight(h, files.Base(path))
	_ = h.Do(append(ops, &look, &md5)...) // settle looks at the destination's errors
	switch {
	case look.Err != nil:
		return look.Err
	case look.Entry.Kind == abi.Absent:
		return sdk.Errorf("Source %s not found", path).Fix("with remote_src it must be on the target")
	case look.Entry.Access&4 == 0:
		return sdk.Errorf("Source %s not readable", path).Fix("use become, or change its mode")
	}
	r.Set("src", path)
	switch look.Entry.Kind {
	case abi.Directory:
		return c.targetTree(h, r, path, look.Entry)
	case abi.File:
	default:
		return sdk.Errorf("Cannot copy invalid source '%s': not a file", path)
	}
	src := content.Source{Entry: look.Entry, Remote: path}
	src.Path = files.Base(path)
	if err := c.verify(r, src); err != nil {
		return err
	}
	r.Set("md5sum", md5.Entry.Checksum)
	return c.settle(h, r, src, seen)
}
