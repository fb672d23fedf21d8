package bridge

import (
	"context"
	"errors"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/value"
)

// This file tells which functions a plugin's file defines.

// ownFiles are the project's plugins of one kind.
type ownFiles struct {
	byName map[string]string
	// unread are the files that work out their names, and have not been imported.
	unread []string
}

// ownFile returns the project's file that is known to define a name, or "".
func (f *Functions) ownFile(key ownKey, name string) string {
	return f.ownFiles(key).byName[strings.TrimPrefix(name, legacy+".")]
}

func (f *Functions) ownFiles(key ownKey) ownFiles {
	own, _ := f.own.get(key, func() (ownFiles, error) {
		own := ownFiles{byName: map[string]string{}}
		for _, dir := range slices.Backward(f.Catalog.folders(key.kind)) {
			for _, path := range f.Catalog.pythonFiles(dir) {
				names, err := f.names.get(path, func() ([]string, error) { return f.namesIn(key.kind, path) })
				if err != nil {
					own.unread = append(own.unread, path)
				}
				for _, name := range names {
					own.byName[name] = path
				}
			}
		}
		return own, nil
	})
	return own
}

var errUnread = errors.New("it works out its names when it is imported")

// namesIn imports a file only if reading it does not tell all of its names.
func (f *Functions) namesIn(k kind, path string) ([]string, error) {
	names, whole := declared(k, path)
	switch {
	case whole:
		return names, nil
	case !f.Catalog.ImportsPlugins():
		return names, errUnread
	}
	imported, err := f.imported(k, path)
	return append(names, imported...), err
}

// imported has Python import a file of filters or tests, and list them.
func (f *Functions) imported(k kind, path string) ([]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), loadTime)
	defer cancel()
	names, err := f.helper.ask(ctx, f.Catalog, value.DictOf("kind", string(k), "path", path, "folders", value.Dict{}), nil)
	return texts(names), err
}

func (c *Catalog) pythonFiles(dir string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Values(c.listing(dir, false))), func(path string) bool {
		return !strings.HasSuffix(path, ".py") || stem(path) == "__init__"
	})
}

// declared reads the names that a plugin's file defines, without running it. A
// lookup has its file's name. Filters and tests are the keys of what one method returns,
// and those are whole if it returns them written out.
func declared(k kind, path string) (names []string, whole bool) {
	if k == lookups {
		return []string{stem(path)}, true
	}
	text, _ := os.ReadFile(path) // Python will say what is wrong with it
	body := capture(`(?s)def `+string(k)+`s\((.*?)(?:\n\s*(?:def|class) |\z)`, string(text))
	for _, match := range regexp.MustCompile(`['"](\w+)['"]\s*:|[(,]\s*(\w+)\s*=`).FindAllStringSubmatch(body, -1) {
		names = append(names, match[1]+match[2])
	}
	written := capture(`return\s*(\{\s*(?:['"#}]|$)|dict\(\s*\w+\s*=)`, body+"\n") != "" && !strings.Contains(body, "**")
	return names, written || !strings.Contains(string(text), "Module")
}

// mention returns a file of filters or tests that seems to define a name, or "".
func (c *Catalog) mention(k kind, name, final string) string {
	var dirs []string
	if collection, _ := split(name); collection == legacy {
		dirs = c.folders(k)
	}
	collection, short := split(final)
	if dir := c.folder(k, collection); dir != "" && collection != builtin {
		dirs = append(dirs, dir)
	}
	for _, dir := range dirs {
		for _, path := range c.pythonFiles(dir) {
			if text, _ := os.ReadFile(path); capture(`['"](`+regexp.QuoteMeta(short)+`)['"]`, string(text)) != "" {
				return path
			}
		}
	}
	return ""
}
