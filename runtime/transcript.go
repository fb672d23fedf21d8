package runtime

import (
	"io"
	"os"
	"time"

	"github.com/drover-run/drover/runtime/internal/show/output"
	"github.com/drover-run/drover/runtime/internal/show/report"
	"github.com/drover-run/drover/runtime/internal/show/transcript"
)

// A run's events can be stored in one process, and shown in another.
type (
	// A Record has a Time, and one of an Event, the Error that ended the run, and a Gap,
	// which says what is missing. Its Append writes it as a line, for [ParseRecord].
	Record = transcript.Record
	// A Recorder has the methods Event and Error, which give records that are safe to
	// store: they have no output of a task that read a secret.
	Recorder = transcript.Recorder
	// A Printer has the method Print, which shows a record as "drover run" does, under its run's title.
	Printer = transcript.Printer
	// A Style is a Printer's Verbosity, and whether it uses Colour on a terminal.
	Style = transcript.Style
	// Texts has the method Of, which gives what a Printer would show for one record.
	Texts = transcript.Texts
	// A Page is that of "drover report". Add the records of each slice, and any
	// Fact for its head, and then Write it.
	Page = transcript.Report
)

// NewRecorder returns the Recorder of one run. It hides mask's secrets, beside those
// that the run knows, and gives the paths of playbooks from dir.
func NewRecorder(mask Mask, dir string) *Recorder { return transcript.NewRecorder(mask.set, dir) }

// ParseRecord reads one line that a [Record] wrote, in this release or an earlier one.
func ParseRecord(line []byte) (Record, error) { return transcript.Parse(line) }

// NewPrinter returns a Printer that writes to w. Call its Flush in the end.
func NewPrinter(w io.Writer, style Style) *Printer { return transcript.NewPrinter(w, style) }

// NewTexts returns the Texts of one run.
func NewTexts(verbosity int) *Texts { return transcript.NewTexts(verbosity) }

// NewPage returns the Page of the run that has an ID, and began at some time.
func NewPage(id string, began time.Time) *Page { return transcript.NewReport(id, began) }

// CreatePageFile creates a file for a Page that only the user can read. It replaces none
// but an earlier report.
func CreatePageFile(path string) (*os.File, error) { return output.CreateReport(path, report.Start) }
