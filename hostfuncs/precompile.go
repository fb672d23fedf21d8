package hostfuncs

import (
	"github.com/drover-run/drover/hostfuncs/internal/sandbox"
	"github.com/drover-run/drover/internal/problem"
)

// Precompile leaves the module's machine code in the cache, for later runs. Unlike a run,
// it fails if the cache cannot take it. For a script, that is its interpreter's code.
func (m *Module) Precompile() error {
	l, err := m.load()
	switch {
	case err != nil:
		return err
	case sandbox.Interpreted():
		return problem.New("this system does not let drover make machine code").Fix("compile on a system that does, with the same kind of processor")
	case l.program.CacheDir == "":
		return problem.New("there is no cache folder").Fix("set HOME or DROVER_CACHE_DIR")
	case !l.program.Cached():
		return problem.New("the machine code of %s could not be kept in %s", m.options.Name, l.program.CacheDir).
			Fix("make room there, or set DROVER_CACHE_DIR to a folder that you may write to")
	}
	return nil
}
