package account

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
)

// A keyLine is a line of authorized_keys, as sshd(8) describes it.
type keyLine struct {
	options             []string
	kind, blob, comment string
}

func parseKey(line string) (k keyLine, ok bool) {
	fields := splitUnquoted(strings.TrimSpace(line), " \t")
	at := slices.IndexFunc(fields, isKeyType)
	if at < 0 || at == len(fields)-1 || fields[0][0] == '#' {
		return k, false
	}
	return keyLine{splitOptions(strings.Join(fields[:at], ",")), fields[at], fields[at+1], strings.Join(fields[at+2:], " ")}, true
}

func isKeyType(word string) bool {
	return slices.ContainsFunc(words("ssh-", "ecdsa-sha2-", "rsa-sha2-", "sk-", "webauthn-sk-"), func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

func splitOptions(options string) []string {
	items := splitUnquoted(options, ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}

// splitUnquoted cuts text at each run of separators outside double quotes.
func splitUnquoted(text, separators string) []string {
	var fields []string
	start, quoted := 0, false
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text) || !quoted && strings.IndexByte(separators, text[i]) >= 0:
			if i > start {
				fields = append(fields, text[start:i])
			}
			start = i + 1
		case strings.HasPrefix(text[i:], `\"`):
			i++
		case text[i] == '"':
			quoted = !quoted
		}
	}
	return fields
}

// String keeps the space before an empty comment, so that a file is the one Ansible writes.
func (k keyLine) String() string {
	return strings.TrimPrefix(strings.Join(k.options, ",")+" ", " ") + k.kind + " " + k.blob + " " + k.comment
}

func (k keyLine) equal(other keyLine) bool {
	return k.kind == other.kind && k.blob == other.blob && k.comment == other.comment &&
		slices.Equal(slices.Sorted(slices.Values(k.options)), slices.Sorted(slices.Values(other.options)))
}

// wanted reads the task's keys. Of two lines with one key, the later counts.
func (a *authorizedKey) wanted(source string) ([]keyLine, error) {
	var keys []keyLine
	for line := range strings.Lines(source) {
		if line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); line == "" || line[0] == '#' {
			continue
		}
		k, ok := parseKey(line)
		if !ok {
			if strings.Contains(line, "PRIVATE KEY") {
				line = "a private key"
			}
			return nil, sdk.Errorf("invalid key specified: %s", line).Fix("give the content of a .pub file")
		}
		if a.options.Set {
			k.options = splitOptions(a.options.Value)
		}
		if a.comment.Set {
			k.comment = strings.Join(strings.Fields(a.comment.Value), " ")
		}
		keys = append(slices.DeleteFunc(keys, func(earlier keyLine) bool { return earlier.blob == k.blob }), k)
	}
	return keys, nil
}

// plan returns old itself if nothing needs to change. A key that differs moves to the
// end. Where the file has a key more than once, its last line decides whether it differs.
func (a *authorizedKey) plan(old files.Text, keys []keyLine) files.Text {
	present, changed, settled := a.state == "present", false, make([]bool, len(keys))
	named := make([]int, len(old.Lines())) // for each line, its index in keys
	for n, line := range old.Lines() {
		k, ok := parseKey(line)
		if named[n] = slices.IndexFunc(keys, func(wanted keyLine) bool { return ok && wanted.blob == k.blob }); named[n] >= 0 {
			settled[named[n]] = present && keys[named[n]].equal(k)
		}
	}
	var lines []string
	for n, line := range old.Lines() {
		if i := named[n]; i >= 0 && !settled[i] || i < 0 && present && a.exclusive {
			changed = true
		} else {
			lines = append(lines, line)
		}
	}
	for i, k := range keys {
		if present && !settled[i] {
			lines, changed = append(lines, k.String()), true
		}
	}
	if !changed {
		return old
	}
	return files.OfLines(lines)
}
