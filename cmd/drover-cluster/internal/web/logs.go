package web

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	entriesShown = 200
	// textShown is how much of an entry a list shows. A link leads to the whole.
	textShown = 4 << 10
	// feedPatience spares a short log the word that it is being read.
	feedPatience = 300 * time.Millisecond
)

type logsTab struct {
	Rows    []row
	Window  window
	Reading bool
	Follow  bool
	Trouble *trouble // which does not hide the entries before it
}

// Statuses returns the results to filter by.
func (logsTab) Statuses() []string {
	return []string{"failed", "unreachable", "ignored", "rescued", "changed", "ok", "skipped"}
}

// A row is an entry in a list.
type row struct {
	*entry
	Heading   bool   // the row before is of another task
	Parts     []part // of the text
	Cut, Plan bool
}

// A part is text that was searched for, or that lies between such.
type part struct {
	Text  string
	Found bool
}

func (s *site) logs(ctx context.Context, v view, l *snapshot) (any, bool, error) {
	if len(l.Attempts) == 0 {
		return logsTab{}, false, nil
	}
	f := s.feedOf(l.ID)
	if entries, _, _ := f.read(); len(entries) == 0 || !l.Open {
		select {
		case <-f.ended:
		case <-time.After(feedPatience):
		case <-ctx.Done():
		}
	}
	entries, more, err := f.read()
	t := logsTab{Reading: more && !l.Open, Follow: !v.Query.Has("from"), Trouble: explain(err)}
	sought, limit := strings.ToLower(v.Query.Get("q")), textShown
	if v.Query.Has("entry") {
		n, err := strconv.Atoi(v.Query.Get("entry"))
		if err != nil || n < 0 || n >= len(entries) {
			return t, more, nil
		}
		entries, limit, t.Follow = entries[n:n+1], len(entries[n].Text), false
	}
	entries, t.Window = windowOf(v, matching(entries, sought, strings.TrimSpace(v.Query.Get("host")), v.Query.Get("status")), entriesShown, true)
	for i, e := range entries {
		text := excerpt(e.Text, limit)
		t.Rows = append(t.Rows, row{
			entry: e, Parts: split(text, sought), Cut: len(text) < len(e.Text), Plan: l.attemptOf(e).Plan,
			Heading: e.Task != "" && (i == 0 || e.Task != entries[i-1].Task || e.Play != entries[i-1].Play || l.attemptOf(e).Plan != l.attemptOf(entries[i-1]).Plan),
		})
	}
	return t, more || t.Trouble.passing(), nil
}

func matching(entries []*entry, sought, host, status string) (found []*entry) {
	if sought == "" && host == "" && status == "" {
		return entries
	}
	for _, e := range entries {
		if (host == "" || e.Host == host) && (status == "" || e.Status == status) && (containsFold(e.Text, sought) || containsFold(e.Task, sought)) {
			found = append(found, e)
		}
	}
	return found
}

// excerpt returns up to limit bytes of whole characters.
func excerpt(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

// split cuts a text around the first few places that hold what is sought, in any case.
func split(text, sought string) (parts []part) {
	const marked = 20
	pattern, err := regexp.Compile("(?i)" + regexp.QuoteMeta(sought))
	if sought == "" || err != nil {
		return []part{{text, false}}
	}
	from := 0
	for _, at := range pattern.FindAllStringIndex(text, marked) {
		parts, from = append(parts, part{text[from:at[0]], false}, part{text[at[0]:at[1]], true}), at[1]
	}
	return append(parts, part{text[from:], false})
}
