package windows

import (
	"github.com/drover-run/drover/plugins/internal/content"
	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/winpath"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type copier struct {
	placer
	src                          sdk.File
	content                      any
	remote, decrypt, localFollow bool
}

func (c *copier) Declare(s *sdk.Spec) {
	s.Doc("Copies a file or a tree to Windows, or writes given text to a file there.")
	s.File(&c.src, "src", "The file or directory to copy. A directory with a final separator gives only its contents.")
	s.Raw(&c.content, "content", "The file's text, in place of src. A list or mapping is written as JSON.")
	c.declare(s)
	s.Bool(&c.remote, "remote_src", "src is on the target.")
	s.Bool(&c.decrypt, "decrypt", "Decrypt a vaulted source.").Default(true)
	s.Bool(&c.localFollow, "local_follow", "Copy what the links in a tree point to. If false, a tree with a link is refused.").Default(true)
	s.Exclusive("src", "content")
	s.OneOf("src", "content")
	s.Returns("src", "The source's path.")
}

func (c *copier) Run(h *sdk.Host, r *sdk.Result) error {
	switch {
	case c.content != nil:
		return c.placeFile(h, r, content.Text(files.Str(c.content)))
	case c.remote:
		return c.fromTarget(h, r)
	}
	return c.fromController(h, r)
}

func (c *copier) fromController(h *sdk.Host, r *sdk.Result) error {
	look := abi.Inspect{Content: abi.Content{Handle: c.src.Handle, Raw: !c.decrypt}, Checksum: "sha1"}
	if err := h.Do(&look); err != nil {
		return err
	}
	r.Set("src", look.Entry.Path)
	name := files.Base(c.src.Name)
	if look.Entry.Kind != abi.Directory {
		look.Entry.Path = name
		return c.placeFile(h, r, content.Source{Entry: look.Entry, Content: look.Content})
	}
	walk := abi.Walk{Folder: c.src.Handle, Follow: c.localFollow, Raw: !c.decrypt, Checksum: "sha1"}
	if err := h.Do(&walk); err != nil {
		return err
	}
	tree := make([]content.Source, len(walk.Entries))
	for i, e := range walk.Entries {
		tree[i] = content.Source{Entry: e, Content: abi.Content{Handle: c.src.Handle, Below: e.Path, Raw: walk.Raw}}
	}
	return c.placeTree(h, r, name, tree)
}

func (c *copier) fromTarget(h *sdk.Host, r *sdk.Result) error {
	expand := abi.Expand{Text: c.src.Name}
	if err := h.Do(&expand); err != nil {
		return err
	}
	path := expand.Expanded
	if err := winpath.Check(path); err != nil {
		return err
	}
	look := abi.Stat{Path: path, Follow: true, Checksum: "sha1"}
	if err := h.Do(&look); err != nil {
		return err
	}
	r.Set("src", path)
	if look.Entry.Kind == abi.Absent {
		return sdk.Errorf("Cannot copy src file: '%s' as it does not exist", path).Fix("with remote_src it must be on the target")
	}
	if look.Entry.Kind != abi.Directory {
		look.Entry.Path = winpath.Base(path)
		return c.placeFile(h, r, content.Source{Entry: look.Entry, Remote: path})
	}
	list := abi.List{Path: path, Follow: c.localFollow, Checksum: "sha1"}
	if err := h.Do(&list); err != nil {
		return err
	}
	tree := make([]content.Source, len(list.Entries))
	for i, e := range list.Entries {
		tree[i] = content.Source{Entry: e, Remote: winpath.Join(path, e.Path)}
	}
	return c.placeTree(h, r, winpath.Base(path), tree)
}

type template struct {
	placer
	src content.Template
}

func (t *template) Declare(s *sdk.Spec) {
	s.Doc("Renders a Jinja template on the controller, and writes the result to Windows. Its lines end in CRLF, unless newline_sequence says otherwise.")
	t.src.Declare(s, `\r\n`)
	t.declare(s)
}

func (t *template) Run(h *sdk.Host, r *sdk.Result) error {
	src, err := t.src.Render(h, t.dest)
	if err != nil {
		return err
	}
	return t.placeFile(h, r, src)
}
