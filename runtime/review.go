package runtime

import (
	"errors"
	"io"
)

// WriteReview shows a review as "text", "json", "markdown" or "html". None is in colour.
func WriteReview(w io.Writer, r *Review, format string) error { return errors.ErrUnsupported }
