package child

import (
	"context"
	"sync"

	"github.com/drover-run/drover/runtime"
)

// A prompter passes a strategy's questions to the worker. To any other, nobody is there.
type prompter struct {
	stopping context.Context
	mask     func(string) string
	send     func(question) error

	turn  sync.Mutex // one question at a time
	asked int

	mu      sync.Mutex
	answers map[int]chan bool // by the questions' numbers
}

func (p *prompter) Ask(ctx context.Context, _ string, _ bool) (string, error) {
	approval, ok := runtime.ApprovalOf(ctx)
	if !ok {
		return "", runtime.ErrNobody
	}
	p.turn.Lock()
	defer p.turn.Unlock()
	p.asked++
	if err := p.send(question{p.asked, p.mask(approval.Strategy + ": " + approval.Question)}); err != nil {
		return "", err
	}
	select {
	case approved := <-p.answerTo(p.asked):
		if approved {
			return "yes", nil
		}
		return "no", nil
	case <-ctx.Done():
		return "", ctx.Err()
	case <-p.stopping.Done():
		return "", p.stopping.Err()
	}
}

// answerTo returns the channel for a question's one answer.
func (p *prompter) answerTo(number int) chan bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.answers[number] == nil {
		p.answers[number] = make(chan bool, 1)
	}
	return p.answers[number]
}
