package inspect

import (
	"fmt"

	"github.com/drover-run/drover/runtime/internal/author/manual"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/sdk/abi"
)

// A Doc is a question about plugins, as the arguments of "drover doc" put it. Without a
// Kind, a Name may be of any, and a list is of the actions.
type Doc struct {
	Name, Kind     string
	Markdown, JSON bool
}

// Answer describes the plugin, or lists those of the kind. The hints say what else there is.
func (q Doc) Answer(s *config.Settings, o project.Options) (text []byte, hints []string, err error) {
	plugins, err := project.OpenPlugins(s, o)
	if err != nil {
		return nil, nil, err
	}
	defer plugins.Close()
	kinds := manual.Kinds
	if q.Kind != "" {
		kinds = []abi.Kind{abi.Kind(q.Kind)}
	}
	var found []abi.Declaration
	if q.Name == "" {
		found = manual.All(plugins, kinds[0])
	} else if found, err = manual.Find(plugins, q.Name, kinds); err != nil {
		return nil, nil, err
	} else {
		for _, other := range found[1:] {
			hints = append(hints, fmt.Sprintf("For the %s of this name: drover doc --kind %[1]s %s", other.Kind, q.Name))
		}
		found = found[:1]
	}
	switch {
	case q.JSON:
		text, err = manual.JSON(found)
		return text, hints, err
	case q.Markdown:
		return []byte(manual.Markdown(found)), hints, nil
	case q.Name != "":
		return []byte(manual.Text(found[0])), hints, nil
	case q.Kind == "":
		hints = []string{"These are the actions. For the others, give --kind: strategy, connection, lookup, inventory, callback or filter."}
	}
	return []byte(manual.Index(found)), hints, nil
}
