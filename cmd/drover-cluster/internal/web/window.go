package web

import (
	"maps"
	"net/http"
	"net/url"
	"strconv"
)

// A view is a page's address, from which its links to other filters and windows are made.
type view struct {
	Path  string
	Query url.Values
}

func viewOf(r *http.Request) view { return view{r.URL.Path, r.URL.Query()} }

// With returns a link to the page with one parameter changed, or removed if the value is "".
// A new filter starts from the first window.
func (v view) With(name, value string) string {
	query := url.Values{}
	maps.Copy(query, v.Query)
	query.Del("from")
	if query.Del(name); value != "" {
		query.Set(name, value)
	}
	return "#" + (&url.URL{Path: v.Path, RawQuery: query.Encode()}).String()
}

// A window is the part of a long list that a page shows, and links to the other parts.
type window struct {
	From, To, Total int // From counts from 1
	// Each link is "" if it would lead nowhere.
	First, Earlier, Later, Last string
}

// windowOf returns the items that a view asks for by "from". Without that it returns the
// first of them, or with tail, the last.
func windowOf[T any](v view, items []T, size int, tail bool) ([]T, window) {
	last := max(0, len(items)-size)
	start, err := strconv.Atoi(v.Query.Get("from"))
	if err != nil && tail || start >= len(items) {
		start = last
	}
	start = max(0, start)
	end := min(start+size, len(items))
	link := func(start int) string {
		if tail && start >= last {
			return v.With("from", "") // which follows the list as it grows
		}
		return v.With("from", strconv.Itoa(start))
	}
	w := window{From: start + 1, To: end, Total: len(items)}
	if start > 0 {
		w.First, w.Earlier = link(0), link(max(0, start-size))
	}
	if end < len(items) {
		w.Later, w.Last = link(end), link(last)
	}
	return items[start:end], w
}
