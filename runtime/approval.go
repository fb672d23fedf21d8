package runtime

import (
	"context"

	"github.com/drover-run/drover/runtime/internal/base/prompt"
)

// An Approval is a Strategy's Question. A [Prompter] approves by answering "yes".
type Approval = prompt.Approval

// ApprovalOf tells a [Prompter], from the context that Ask was given, whether a strategy
// asks, and not a pause or a prompt. The question is a plugin's text, and is not masked.
func ApprovalOf(ctx context.Context) (Approval, bool) { return prompt.ApprovalOf(ctx) }

// Add teaches a run's Mask, which [Loaded] has, one more secret.
func (m Mask) Add(secret string) { m.set.Add(secret) }
