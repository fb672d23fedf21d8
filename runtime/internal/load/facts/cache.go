package facts

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/seal"
	"github.com/drover-run/drover/runtime/internal/base/secret"
)

// A Cache holds every host's facts. Goroutines may share it.
type Cache struct {
	// ReadOnly keeps what changes to this run, and out of the folder. Set it before the first use.
	ReadOnly bool

	hosts  sync.Map // from name to *entry
	folder *folder  // nil when facts last only for the run
	warn   func(string)
	warned sync.Once // of a missing key

	secrets *secret.Set
	keys    *seal.Keys
	box     func() (*seal.Box, error)
}

// An entry is one host's facts. Reading them takes no lock once they are loaded.
type entry struct {
	mu    sync.Mutex
	facts atomic.Pointer[Facts]
}

// NewCache returns an empty cache that lasts as long as the run.
func NewCache() *Cache { return &Cache{} }

// Open returns the cache that the settings ask for. It reads a host's entry only
// when that is first wanted, and writes none of secrets in clear.
func Open(s *config.Settings, secrets *secret.Set, warn func(string)) (*Cache, error) {
	if s.FactCache != "jsonfile" {
		return NewCache(), nil
	}
	if s.FactCacheDir == "" {
		return nil, problem.New("fact_caching is jsonfile, but no folder is given").Fix("set fact_caching_connection")
	}
	if err := os.MkdirAll(s.FactCacheDir, 0o700); err != nil {
		return nil, problem.New("cannot make the fact cache: %w", err).Fix("set fact_caching_connection to a folder that you may write")
	}
	keys := seal.From(s)
	return &Cache{
		folder: &folder{path: s.FactCacheDir, prefix: s.FactCachePrefix, timeout: s.FactCacheTimeout},
		warn:   warn, secrets: secrets, keys: keys, box: sync.OnceValues(keys.NewBox),
	}, nil
}

func (c *Cache) entry(host string) *entry {
	e, ok := c.hosts.Load(host)
	if !ok {
		e, _ = c.hosts.LoadOrStore(host, &entry{})
	}
	return e.(*entry)
}

// Get returns what is known of a host, which may be nothing. Facts that were
// valid when first read stay so for the rest of the run.
func (c *Cache) Get(host string) Facts {
	e := c.entry(host)
	if f := e.facts.Load(); f != nil {
		return *f
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return c.load(host, e)
}

// load is Get, for a caller that holds the entry's lock.
func (c *Cache) load(host string, e *entry) Facts {
	if f := e.facts.Load(); f != nil {
		return *f
	}
	var f Facts
	if c.folder != nil {
		found, err := c.folder.read(host)
		if err != nil {
			c.warn(fmt.Sprintf("the cached facts of %s are ignored, and will be gathered again: %v", host, err))
		}
		f = c.open(host, found)
	}
	e.facts.Store(&f)
	return f
}

// Merge adds facts to a host's, replacing those of the same names. Secret says that
// they were made from one.
func (c *Cache) Merge(host string, given value.Dict, secret bool) {
	e := c.entry(host)
	e.mu.Lock()
	defer e.mu.Unlock()
	f := c.load(host, e).merge(given)
	if secret {
		f = f.conceal(given.Keys())
	}
	e.facts.Store(&f)
	if c.folder == nil || c.ReadOnly {
		return
	}
	if err := c.folder.change(host, func(s stored) (stored, error) { return c.with(s, given, secret) }); err != nil {
		c.warn(fmt.Sprintf("the facts of %s are not cached: %v", host, err))
	}
}

// Clear forgets a host's facts.
func (c *Cache) Clear(host string) {
	e := c.entry(host)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.facts.Store(&Facts{})
	if c.folder == nil || c.ReadOnly {
		return
	}
	if err := c.folder.remove(host); err != nil {
		c.warn(fmt.Sprintf("the cached facts of %s remain for later runs: %v", host, err))
	}
}

// Stored lists the hosts that have an entry on disk, valid or not.
func (c *Cache) Stored() ([]string, error) {
	if c.folder == nil {
		return nil, problem.New("facts are kept only during a run").Fix(`set fact_caching to "jsonfile", and fact_caching_connection to a folder`)
	}
	return c.folder.hosts()
}
