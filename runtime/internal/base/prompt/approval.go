package prompt

import "context"

// An Approval is a Strategy's Question, which takes a yes or a no.
type Approval struct{ Strategy, Question string }

type approvalKey struct{}

// ForApproval returns the context with which to ask a strategy's question. A playbook
// chooses the text of its own prompts, so a [Prompter] could not tell them apart by that.
func ForApproval(ctx context.Context, a Approval) context.Context {
	return context.WithValue(ctx, approvalKey{}, a)
}

// ApprovalOf returns what [ForApproval] was given.
func ApprovalOf(ctx context.Context) (a Approval, ok bool) {
	a, ok = ctx.Value(approvalKey{}).(Approval)
	return a, ok
}
