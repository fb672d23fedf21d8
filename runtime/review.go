package runtime

import (
	"io"

	"github.com/drover-run/drover/runtime/internal/show/review"
)

// WriteReview shows a review as "text", "json", "markdown" or "html", as docs/output.md
// describes them. None is in colour, and in each a target's text stays text.
func WriteReview(w io.Writer, r *Review, format string) error { return review.Write(w, r, format) }
