package engine

import (
	"fmt"

	"github.com/drover-run/drover/runtime/internal/base/capacity"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// ansibleForks is the default for YAML, since existing rollouts rely on it.
const ansibleForks = 5

func (r *run) forks(dialect *task.Dialect) int {
	if r.options.MaxForks > 0 {
		return min(r.wantedForks(dialect), r.options.MaxForks)
	}
	return r.wantedForks(dialect)
}

func (r *run) wantedForks(dialect *task.Dialect) int {
	switch forks := r.project.Settings.Forks; {
	case forks > 0:
		return forks
	case forks == config.Auto || !dialect.FewForks:
		return capacity.This().Hosts()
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

// warnOfForks speaks up when a run could take more than the machine has.
func (r *run) warnOfForks() {
	if forks := r.project.Settings.Forks; forks > ansibleForks && forks > capacity.This().Hosts() {
		r.warn(fmt.Sprintf("%d forks are more than the %d hosts that this machine can drive at once; drover capacity says why", forks, capacity.This().Hosts()))
	}
}
