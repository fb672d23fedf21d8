package place

import (
	"github.com/drover-run/drover/plugins/internal/content"
	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type template struct {
	placer
	src content.Template
}

func (t *template) Declare(s *sdk.Spec) {
	s.Doc("Renders a Jinja template on the controller, and writes the result to the target.")
	t.src.Declare(s, `\n`)
	t.declare(s)
	for _, name := range []string{"remote_src", "decrypt", "local_follow"} {
		s.Bool(new(bool), name, "Is copy's, and has no effect here.")
	}
}

func (t *template) Run(h *sdk.Host, r *sdk.Result) error {
	src, err := t.src.Render(h, t.dest)
	if err != nil {
		return err
	}
	if t.Mode == files.Preserve {
		look := abi.Inspect{Content: t.src.Content()}
		if err := h.Do(&look); err != nil {
			return err
		}
		src.Mode = look.Entry.Mode
	}
	t.origin = t.src.Name
	return t.place(h, r, src)
}
