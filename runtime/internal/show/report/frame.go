package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"io"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// A Frame is what all of drover's pages have in common: their start, their look, and a
// policy that lets nothing be fetched and no other script run.
type Frame struct {
	Title  string // as text
	Style  string // follows the common style sheet
	Body   string // as HTML
	Script string // if the page has one
}

// Write writes the page.
func (f Frame) Write(w io.Writer) error {
	sheet, scripts, end := style+f.Style, "'none'", ""
	if f.Script != "" {
		scripts, end = digest(f.Script), "<script>"+f.Script+"</script>\n"
	}
	_, err := fmt.Fprintf(w, `%sversion %d -->
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src %s; script-src %s">
<meta name="viewport" content="width=device-width">
<title>%s</title>
<style>%s</style>
%s%s`, Start, version, digest(sheet), scripts, html.EscapeString(f.Title), sheet, f.Body, end)
	return err
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Save puts the page that write gives in a file, and says so. It replaces only another page.
func Save(screen *output.Screen, path string, write func(io.Writer) error) error {
	file, err := output.CreateReport(path, Start)
	if err != nil {
		return err
	}
	if err := cmp.Or(write(file), file.Close()); err != nil {
		return problem.New("the report is incomplete: %w", err)
	}
	screen.Notice("wrote " + path)
	return nil
}
