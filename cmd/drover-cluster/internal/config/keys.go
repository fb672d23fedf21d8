package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

// unknown reports the keys that nothing took, but not those inside such a key.
func (c *checker) unknown(keys []toml.Key) {
	reported := map[string]bool{}
	for _, key := range keys {
		table, known := reflect.TypeFor[File](), 0
		for ; known < len(key)-1; known++ {
			inner := within(table, key[known])
			if inner == nil {
				break
			}
			table = inner
		}
		if name := key[:known+1].String(); !reported[name] && !holdsValue(table) {
			reported[name] = true
			names := slices.Sorted(maps.Keys(keysOf(table)))
			c.fault(name, "there is no such key").Fix("the keys here are %s", strings.Join(names, ", ")).Suggest(key[known], slices.Values(names))
		}
	}
}

// holdsValue reports whether a table is a variable's value, in which any key may stand.
func holdsValue(table reflect.Type) bool {
	return table == reflect.TypeFor[order.Value]() || table == reflect.TypeFor[[]order.Value]()
}

// within returns the type of a table's key, or nil.
func within(table reflect.Type, key string) reflect.Type {
	if table.Kind() == reflect.Map {
		return table.Elem()
	}
	return keysOf(table)[strings.ToLower(key)]
}

func keysOf(table reflect.Type) map[string]reflect.Type {
	for table.Kind() == reflect.Pointer || table.Kind() == reflect.Slice {
		table = table.Elem()
	}
	if table.Kind() != reflect.Struct {
		return nil
	}
	keys := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(table) {
		if name := field.Tag.Get("toml"); name != "" {
			keys[name] = field.Type
		} else if field.IsExported() {
			keys[strings.ToLower(field.Name)] = field.Type
		}
	}
	return keys
}
