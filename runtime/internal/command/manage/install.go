package manage

import (
	"context"
	"fmt"

	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/command/install"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// InstallOptions say what [Install] is to do.
type InstallOptions = install.Options

// Install fetches the project's roles and collections, and then its modules, which those may carry.
func Install(ctx context.Context, s *config.Settings, screen *output.Screen, o InstallOptions) error {
	o.Warn = func(text string) { screen.Message(event.Message{Level: event.Warning, Text: text}, s.Verbosity) }
	result, err := install.Run(ctx, s, o)
	if err != nil {
		return err
	}
	for _, change := range result.Changes {
		screen.Println(change.String())
	}
	state := "already installed"
	if result.Wrote {
		state = "installed"
	}
	screen.Println(fmt.Sprintf("%s and %s %s", counted(result.Roles, "role"), counted(result.Collections, "collection"), state))

	plugins, err := OpenPlugins(s.WithInstalled(), screen)
	if err != nil || len(plugins.project.Lock.Modules) == 0 {
		return err
	}
	return plugins.Sync(ctx, o.Offline)
}

func counted(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
