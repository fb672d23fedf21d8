package bridge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/pystr"
	"github.com/drover-run/drover/internal/value"
)

// result makes a task's result of what a module printed, and reports whether that held one.
func (o *output) result() (_ value.Dict, ok bool) {
	result, trailing, ok := findObject(o.stdout.String())
	if !ok {
		return o.crash(), false
	}
	result = plainResult(result)
	if facts, ok := result.At("ansible_facts").(value.Dict); ok {
		// A playbook may run what this fact names, so only discovery may set it.
		result = result.Set("ansible_facts", facts.Delete(slices.DeleteFunc(slices.Clone(facts.Keys()), func(key any) bool {
			return key != "ansible_facts" && !strings.HasPrefix(strings.TrimPrefix(value.Str(key), "ansible_"), "discovered_interpreter_")
		})...))
	}
	// A loop's results would be mistaken for it.
	if own, ok := result.Get("results"); ok {
		if _, isList := own.([]any); !isList {
			result = result.Delete("results").Set("ansible_module_results", own)
		}
	}
	if trailing != "" {
		warnings := append(texts(result.At("warnings")), "Module invocation had junk after the JSON data: "+trailing)
		result = result.Set("warnings", value.Strings(warnings))
	}
	for _, key := range []string{"stdout", "stderr"} {
		if text, ok := result.At(key).(string); ok && !result.Has(key+"_lines") {
			result = result.Set(key+"_lines", value.Strings(pystr.SplitLines(text, false)))
		}
	}
	return result, true
}

// plainResult leaves out of a result what only Ansible's own code reads.
func plainResult(result value.Dict) value.Dict { return dictAt(untag(result)).Delete("invocation") }

// findObject reads the JSON from the first line that begins an object to the
// last that ends one. A module's libraries may print before it, or after.
func findObject(text string) (object value.Dict, trailing string, ok bool) {
	start, end, offset := -1, -1, 0
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if start < 0 && strings.HasPrefix(trimmed, "{") {
			start = offset
		}
		if offset += len(line); start >= 0 && strings.HasSuffix(trimmed, "}") {
			end = offset
		}
	}
	if end < 0 {
		return value.Dict{}, "", false
	}
	decoded, err := pyjson.Decode([]byte(strings.ToValidUTF8(text[start:end], "\ufffd")))
	object, ok = decoded.(value.Dict)
	return object, strings.TrimSpace(text[end:]), ok && err == nil
}

// crash is the result of a module that gave none.
func (o *output) crash() value.Dict {
	stdout, stderr := strings.ToValidUTF8(o.stdout.String(), "\ufffd"), strings.ToValidUTF8(o.stderr.String(), "\ufffd")
	msg := fmt.Sprintf("Module failed: it ended with status %d and printed no JSON result", o.status)
	if last := strings.TrimSpace(stderr); last != "" {
		msg += ": " + last[strings.LastIndexByte(last, '\n')+1:]
	}
	return value.DictOf("failed", true, "msg", msg, "rc", o.status, "module_stdout", stdout, "module_stderr", stderr)
}

// deprecation leaves out whichever of the version and the date is not set.
func deprecation(msg any, summary value.Dict) value.Dict {
	plain := value.DictOf("msg", msg, "collection_name", dictAt(summary, "deprecator").At("resolved_name"))
	for _, key := range []string{"version", "date"} {
		if v := summary.At(key); v != nil {
			plain = plain.Set(key, untag(v))
		}
	}
	return plain
}

// untag makes plain values of the typed ones that modules return since
// ansible-core 2.19: warnings, deprecations, errors and values with tags. It drops
// Ansible's internal keys at every depth.
func untag(v any) any {
	switch v := v.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = untag(item)
		}
		return items
	case value.Dict:
		kind, _ := v.At("__ansible_type").(string)
		switch msg := dictAt(v, "event").At("msg"); {
		case kind == "WarningSummary" || kind == "ErrorSummary":
			return msg
		case kind == "DeprecationSummary":
			return deprecation(msg, v)
		case kind != "" && v.Has("value"):
			return untag(v.At("value"))
		case kind != "" && v.Has("iso8601"):
			return v.At("iso8601")
		}
		b := value.NewBuilder(v.Len())
		for key, item := range v.All() {
			if !strings.HasPrefix(value.Str(key), "_ansible_") {
				b.Set(key, untag(item))
			}
		}
		return b.Dict()
	}
	return v
}
