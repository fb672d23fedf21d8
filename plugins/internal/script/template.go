package script

import (
	"slices"

	"github.com/drover-run/drover/sdk/abi"
)

// To the ABI, a template's handle stands for its source until "render" gives another. A script
// that writes one means its output, so this file renders it first.

// render replaces each template among the content that requests would send.
func (c *call) render(requests ...*request) error {
	for _, r := range requests {
		for _, f := range fieldsOf(r.op, false) {
			content, _ := f.Pointer.(*abi.Content)
			if optional, ok := f.Pointer.(**abi.Content); ok && *optional != nil {
				content = new(**optional) // the script's own operation shares the old one
				*optional = content
			}
			if content == nil || !c.isTemplate(content.Handle) {
				continue
			}
			output, err := c.output(content.Handle)
			if err != nil {
				return failure{error: err}
			}
			content.Handle = output
		}
	}
	return nil
}

func (c *call) isTemplate(h abi.Handle) bool {
	return h != 0 && slices.ContainsFunc(c.plugin.Args, func(arg abi.Arg) bool {
		file, _ := c.args.At(arg.Name).(abi.Dict)
		return arg.Type == abi.TypeTemplate && file.At("handle") == h
	})
}

// output renders a template once in a call, so that what is compared is what is written.
func (c *call) output(template abi.Handle) (abi.Handle, error) {
	if c.rendered[template] == 0 {
		op := abi.Render{Template: template}
		if err := c.Do(&op); err != nil {
			return 0, err
		}
		if c.rendered == nil {
			c.rendered = map[abi.Handle]abi.Handle{}
		}
		c.rendered[template] = op.Handle
	}
	return c.rendered[template], nil
}
