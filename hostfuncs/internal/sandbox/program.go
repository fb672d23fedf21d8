// Package sandbox runs Wasm guests. It knows the ABI's imports and export, and
// none of its messages.
//
// [Compile] a module once, make an [Instance] of it or a [Pool] of them, and
// call [Instance.Deliver]. A guest gets no files, network or environment.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
)

const pageSize = 64 << 10

// Options say what to compile, and within which limits it runs.
type Options struct {
	Code     func() ([]byte, error)
	CacheDir string // for this module alone; "" for no cache
	// Compiling is called if the cache cannot spare the seconds that it takes.
	Compiling func()
	// Helper answers the import of that name. An error is the guest's fault.
	Helper func(ctx context.Context, request string) (reply []byte, err error)
	Memory int // bytes for each instance
	// Time bounds each entry into the guest. Zero trusts it to return, and spares
	// it the checks.
	Time time.Duration
	// CompileTime bounds the wait for the compiler. Zero does not.
	CompileTime time.Duration
}

// A Program is a compiled module.
type Program struct {
	Options
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
}

// Compile loads a module from the cache, or compiles it. A cache that is damaged
// or read-only only costs time.
func Compile(o Options) (*Program, error) {
	if Interpreted() {
		o.CacheDir = ""
	}
	if p := loadCached(o); p != nil {
		return p, nil
	}
	code, err := o.Code()
	if err == nil && o.Time > 0 {
		code, err = harden(code)
		err = rule.Module.Mark(err)
	}
	if err != nil {
		return nil, err
	}
	if len(code) > slowToCompile {
		o.Compiling()
	}
	return within(o.CompileTime, func() (*Program, error) {
		if p := compileAndCache(o, code); p != nil {
			return p, nil
		}
		return compile(o, code, "")
	})
}

// within gives up on work after limit, unless that is zero. A small function can
// take the compiler very long, and it cannot be interrupted: it is left to finish.
func within(limit time.Duration, work func() (*Program, error)) (*Program, error) {
	if limit == 0 {
		return work()
	}
	var p *Program
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		p, err = work()
	}()
	select {
	case <-done:
		return p, err
	case <-time.After(limit):
		go func() {
			if <-done; err == nil {
				p.Close()
			}
		}()
		return nil, rule.Limits.Mark(problem.New("compiling it took more than %v, which is the limit", limit).
			Fix("build it with optimisation, or split its largest functions"))
	}
}

// slowToCompile is the size from which a person notices the wait.
const slowToCompile = 512 << 10

// compile has wazero keep machine code in dir, or find it there, unless dir is "".
func compile(o Options, code []byte, dir string) (*Program, error) {
	config := wazero.NewRuntimeConfig().
		WithMemoryLimitPages(uint32(o.Memory / pageSize)).
		WithDebugInfoEnabled(false)
	if dir != "" {
		store, err := wazero.NewCompilationCacheWithDir(dir)
		if err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(store)
	}
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	p := &Program{Options: o, runtime: wazero.NewRuntimeWithConfig(ctx, config)}
	if err := p.build(ctx, code); err != nil {
		return nil, errors.Join(rule.Module.Mark(err), p.Close())
	}
	return p, nil
}

func (p *Program) build(ctx context.Context, code []byte) (err error) {
	const invalid = "it is not valid WebAssembly, or past a limit: %v"
	defer func() { // the bytes are a stranger's, and a decoder's bug must not end the run
		if cause := recover(); cause != nil {
			err = fmt.Errorf(invalid, cause)
		}
	}()
	if p.compiled, err = p.runtime.CompileModule(ctx, code); err != nil {
		return fmt.Errorf(invalid, err)
	}
	if err := p.checkInterface(); err != nil {
		return err
	}
	return p.link(ctx)
}

// link provides the ABI's imports, and WASI's for the language runtimes that
// cannot start without them.
func (p *Program) link(ctx context.Context) error {
	host := p.runtime.NewHostModuleBuilder(abi.ImportModule)
	one, two := []api.ValueType{api.ValueTypeI32}, []api.ValueType{api.ValueTypeI32, api.ValueTypeI32}
	export := func(name string, params, results []api.ValueType, run func(*Instance, api.Memory, []uint64)) {
		host.NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(func(ctx context.Context, m api.Module, stack []uint64) {
			run(ctx.Value(instanceKey{}).(*Instance), m.Memory(), stack)
		}), params, results).Export(name)
	}
	export("input", one, nil, (*Instance).input)
	export("submit", two, nil, (*Instance).submit)
	export("helper", two, one, (*Instance).helper)
	if _, err := host.Instantiate(ctx); err != nil {
		return err
	}
	if p.Time > 0 { // one call of WASI's can take as long as millions of instructions
		ctx = experimental.WithFunctionListenerFactory(ctx, experimental.FunctionListenerFactoryFunc(func(api.FunctionDefinition) experimental.FunctionListener {
			return experimental.FunctionListenerFunc(func(ctx context.Context, _ api.Module, _ api.FunctionDefinition, _ []uint64, _ experimental.StackIterator) {
				ctx.Value(instanceKey{}).(*Instance).checkClock()
			})
		}))
	}
	_, err := wasi_snapshot_preview1.Instantiate(ctx, p.runtime)
	return err
}

func (p *Program) checkInterface() error {
	entry, ok := p.compiled.ExportedFunctions()[abi.Export]
	if !ok || len(entry.ResultTypes()) != 0 || len(entry.ParamTypes()) != 1 || entry.ParamTypes()[0] != api.ValueTypeI32 {
		return problem.New("it is no drover plugin: it does not export the function %s(i32)", abi.Export).
			Fix("build it with one of drover's SDKs")
	}
	if _, ok := p.compiled.ExportedMemories()["memory"]; !ok {
		return problem.New("it does not export its memory").Fix(`export it under the name "memory"`)
	}
	return nil
}

// Close frees the program. Its instances must be closed first.
func (p *Program) Close() error { return p.runtime.Close(context.Background()) }
