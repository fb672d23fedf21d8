package engine

import (
	"fmt"

	"github.com/drover-run/drover/runtime/internal/capacity"
	"github.com/drover-run/drover/runtime/internal/config"
	"github.com/drover-run/drover/runtime/internal/event"
)

// ansibleForks is the default for YAML, since existing rollouts rely on it.
const ansibleForks = 5

func (r *run) forks(native bool) int {
	switch forks := r.Settings.Forks; {
	case forks > 0:
		return forks
	case forks == config.Auto || native:
		return capacity.Hosts()
	}
	return ansibleForks
}

func (r *run) hintAtForks() {
	if r.crowd > ansibleForks {
		r.emit(event.Message{Level: event.Notice, Text: fmt.Sprintf(
			"hint: %d hosts took turns on Ansible's default of %d forks; -f auto runs them all at once", r.crowd, ansibleForks)})
	}
	r.crowd = 0
}
