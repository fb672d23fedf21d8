package config

import (
	"reflect"
	"strings"
	"time"
)

// written reports what decoding would hide or explain badly in a value of some type: keys that
// differ only in case, of which it would take either, and times that are none.
func (c *checker) written(key string, v any, kind reflect.Type) {
	if kind == reflect.TypeFor[time.Duration]() {
		c.duration(key, v)
		return
	}
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			c.written(key, item, kind)
		}
	case []map[string]any:
		for _, item := range v {
			c.written(key, item, kind)
		}
	case map[string]any:
		spellings := map[string]string{}
		for name, item := range sorted(v) {
			inner, path := within(kind, name), strings.TrimPrefix(key+"."+name, ".")
			if inner == nil {
				continue
			}
			// A map's keys are names, in which case counts.
			if other, taken := spellings[strings.ToLower(name)]; taken && kind.Kind() != reflect.Map {
				c.fault(path, "it is the same key as %s, since case does not count", other).Fix("keep one of them")
			}
			spellings[strings.ToLower(name)] = name
			c.written(path, item, inner)
		}
	}
}

func (c *checker) duration(key string, v any) {
	const remedy = `give a number and a unit in quotes, such as "30s", "10m" or "1h30m"; the largest unit is h, so a day is "24h"`
	switch v := v.(type) {
	case string:
		if _, err := time.ParseDuration(v); err != nil {
			c.fault(key, "%.80q is not a time", v).Fix(remedy)
		}
	case int64:
		if v != 0 && time.Duration(v) < time.Second { // a larger one can only be meant as nanoseconds
			c.fault(key, "%d has no unit", v).Fix(remedy)
		}
	default:
		c.fault(key, "it is not a time").Fix(remedy)
	}
}
