package manage

import (
	"errors"

	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// CompilePlugins leaves the machine code of the built-in and pinned modules in the cache.
func CompilePlugins(s *config.Settings, screen *output.Screen) error {
	plugins, err := project.OpenPlugins(s, project.Options{Log: func(m event.Message) { screen.Message(m, s.Verbosity) }})
	if err != nil {
		return err
	}
	return errors.Join(plugins.Precompile(), plugins.Close())
}
