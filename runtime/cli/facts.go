package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/facts"
)

func init() { commands = append(commands, factsCommand) }

func factsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "facts",
		Short: "Show or clear the facts that are cached between runs",
		Example: `  drover facts show web1
  drover facts clear`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "show [HOST...]",
		Short:   "Show the cached facts of some hosts, or of all, as JSON",
		Example: "  drover facts show web1 web2",
		RunE:    func(_ *cobra.Command, hosts []string) error { return a.showFacts(hosts) },
	}, &cobra.Command{
		Use:     "clear [HOST...]",
		Short:   "Delete the cached facts of some hosts, or of all",
		Example: "  drover facts clear web1",
		RunE:    func(_ *cobra.Command, hosts []string) error { return a.clearFacts(hosts) },
	})
	return cmd
}

// cachedHosts opens the cache, and returns the named hosts or else all that it has.
func (a *app) cachedHosts(named []string, warn func(string)) (*facts.Cache, []string, error) {
	s, err := a.settings()
	if err != nil {
		return nil, nil, err
	}
	cache, err := facts.Open(s, nil, warn)
	if err != nil {
		return nil, nil, err
	}
	stored, err := cache.Stored()
	if len(named) > 0 {
		stored = named
	}
	return cache, slices.Sorted(slices.Values(stored)), err
}

func (a *app) showFacts(named []string) error {
	cache, hosts, err := a.cachedHosts(named, a.screen.Warn)
	if err != nil {
		return err
	}
	var all value.Dict
	for _, host := range hosts {
		if known := cache.Get(host).Short; known.Len() > 0 {
			all = all.Set(host, known)
		} else if len(named) > 0 {
			return problem.New("no facts of %s are cached, or they have expired", host).Fix("gather them with drover adhoc %s -m setup", host)
		}
	}
	text, err := pyjson.Encode(all, pyjson.Options{Indent: 4, SortKeys: true})
	if err != nil {
		return err
	}
	return a.emit([]byte(text + "\n"))
}

func (a *app) clearFacts(named []string) error {
	var failure error
	cache, hosts, err := a.cachedHosts(named, func(text string) { failure = problem.New("%s", text) })
	if err != nil {
		return err
	}
	for _, host := range hosts {
		cache.Clear(host)
	}
	return failure
}
