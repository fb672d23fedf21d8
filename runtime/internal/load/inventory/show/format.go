package show

import (
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/yamldata"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// A Format is a way of writing a list or a host's variables.
type Format uint8

// The formats.
const (
	JSON Format = iota
	YAML
)

// encode keeps secrets encrypted. With markRaw, JSON also marks text that must
// not be evaluated, so that it can be read back as an inventory.
func (f Format) encode(d value.Dict, markRaw bool) (string, error) {
	v := rewrite(d, func(leaf any) any {
		tagged, ok := leaf.(source.Tagged)
		switch {
		case !ok:
			return leaf
		case tagged.Tag == source.Vault && f == YAML:
			return yamldata.Tagged{Tag: "!vault", Text: tagged.Text}
		case tagged.Tag == source.Vault:
			return value.DictOf("__ansible_vault", tagged.Text)
		case tagged.Tag == source.Raw && f == JSON && markRaw:
			return value.DictOf("__ansible_unsafe", tagged.Text)
		}
		return tagged.Text
	})
	if f == YAML {
		return yamldata.Encode(v, yamldata.Options{SortKeys: true})
	}
	text, err := pyjson.Encode(v, pyjson.Options{Indent: 4, SortKeys: true})
	if err != nil { // keys of several types have no order
		text, err = pyjson.Encode(v, pyjson.Options{Indent: 4})
	}
	return text + "\n", err
}

// rewrite returns v with each scalar replaced.
func rewrite(v any, replace func(leaf any) any) any {
	switch v := v.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = rewrite(item, replace)
		}
		return items
	case value.Dict:
		b := value.NewBuilder(v.Len())
		for key, item := range v.All() {
			b.Set(key, rewrite(item, replace))
		}
		return b.Dict()
	}
	return replace(v)
}
