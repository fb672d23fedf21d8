// Package facts caches what is known about hosts, for a run or beyond it.
package facts

import (
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/value"
)

// Facts are one host's, under both of the names that playbooks use.
type Facts struct {
	// Given has each fact as its action named it, such as ansible_os_family.
	Given value.Dict
	// Short has them without that prefix. It is the variable ansible_facts.
	Short value.Dict
}

// Gathered reports whether f includes the result of a setup.
func (f Facts) Gathered() bool { return f.Given.Has("module_setup") }

func (f Facts) merge(given value.Dict) Facts {
	short := value.NewBuilder(given.Len())
	for key, v := range given.All() {
		if name, ok := key.(string); ok && name != "ansible_local" {
			key = strings.TrimPrefix(name, "ansible_")
		}
		short.Set(key, v)
	}
	return Facts{f.Given.Merge(given), f.Short.Merge(short.Dict())}
}

// A Cache holds every host's facts. Goroutines may share it.
type Cache struct {
	mu    sync.RWMutex
	hosts map[string]Facts
}

// NewCache returns an empty cache.
func NewCache() *Cache { return &Cache{hosts: map[string]Facts{}} }

// Get returns what is known of a host, which may be nothing.
func (c *Cache) Get(host string) Facts {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.hosts[host]
}

// Merge adds facts to a host's, replacing those of the same names.
func (c *Cache) Merge(host string, given value.Dict) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hosts[host] = c.hosts[host].merge(given)
}

// Clear forgets a host's facts.
func (c *Cache) Clear(host string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.hosts, host)
}
