package lookup

import (
	"strings"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/problem"
)

var errNoKey = problem.New("Search key is required but was not found").Fix("give the key first, and the options after it")

func csvfile(c *call) ([]any, error) {
	if len(c.Rest) == 0 {
		return nil, errNoKey
	}
	return c.each(func(term string) ([]any, error) {
		key := c.inline(term)
		delimiter := c.text("delimiter")
		if delimiter == "TAB" || delimiter == `\t` {
			delimiter = "\t"
		}
		switch {
		case key == "":
			return nil, errNoKey
		case utf8.RuneCountInString(delimiter) != 1:
			return nil, problem.New("the delimiter must be one character, or TAB")
		}
		text, path, err := c.table()
		if err != nil {
			return nil, err
		}
		cell, found, err := findCell(&csvReader{strings.ReplaceAll(text, "\r\n", "\n"), delimiter, 1}, path, key, c.integer("keycol"), c.integer("col"))
		switch {
		case found || err != nil:
			return []any{cell}, err
		case c.option("default") == nil:
			return nil, nil
		}
		return flatten([]any{c.option("default")}), nil
	})
}

func findCell(rows *csvReader, path, key string, keyColumn, column int) (cell string, found bool, err error) {
	for rows.more() {
		pos := problem.Pos{File: path, Line: rows.line}
		row := rows.row()
		cellAt := func(n int) (string, error) {
			if n >= len(row) || n < -len(row) {
				return "", problem.At(pos, "this row has no column %d", n).Fix("columns count from 0; check the delimiter too")
			}
			return row[(n+len(row))%len(row)], nil
		}
		if cell, err = cellAt(keyColumn); err != nil {
			return "", false, err
		} else if cell == key {
			cell, err = cellAt(column)
			return cell, true, err
		}
	}
	return "", false, nil
}

// A csvReader reads Python's dialect, in which a cell may go on after its closing
// quote. encoding/csv refuses such a cell, or takes the next rows for part of it.
type csvReader struct {
	rest, delimiter string
	line            int
}

func (r *csvReader) advance(n int) string {
	passed := r.rest[:n]
	r.rest, r.line = r.rest[n:], r.line+strings.Count(passed, "\n")
	return passed
}

func (r *csvReader) take(token string) bool {
	return strings.HasPrefix(r.rest, token) && r.advance(len(token)) != ""
}

// until reads up to one of stops, or the end.
func (r *csvReader) until(stops string) string {
	if n := strings.IndexAny(r.rest, stops); n >= 0 {
		return r.advance(n)
	}
	return r.advance(len(r.rest))
}

// more passes over line ends, and reports whether a row follows.
func (r *csvReader) more() bool {
	r.advance(len(r.rest) - len(strings.TrimLeft(r.rest, "\r\n")))
	return r.rest != ""
}

func (r *csvReader) row() (cells []string) {
	for more := true; more; more = r.take(r.delimiter) {
		var parts []string // between doubled quotes
		for r.take(`"`) {
			parts = append(parts, r.until(`"`))
			r.take(`"`)
		}
		cells = append(cells, strings.Join(parts, `"`)+r.until(r.delimiter+"\r\n"))
	}
	return cells
}
