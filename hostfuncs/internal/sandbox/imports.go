package sandbox

import (
	"path"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
)

// abiImports are the functions of [abi.ImportModule].
var abiImports = []string{"input", "submit", "helper"}

// A foreignImport is one that some toolchain adds unless it is told not to.
type foreignImport struct {
	patterns     []string // of MODULE.NAME
	what, remedy string
}

// foreignImports are tried in order.
var foreignImports = []foreignImport{
	{[]string{"env.abort"}, "AssemblyScript's hook for a failed assertion",
		`compile with "--use abort=", so that one traps; in C, define abort, or call __builtin_trap`},
	{[]string{"env.trace", "env.console.*"}, "AssemblyScript's way to a JavaScript console",
		"remove the calls of trace and console, and submit the command log instead"},
	{[]string{"env.seed", "env.crypto.*"}, "AssemblyScript's source of randomness",
		`do without Math.random and crypto, or seed it from a function of your own with "--use seed=FILE/FUNCTION"`},
	{[]string{"env.Date.*", "env.performance.*"}, "AssemblyScript's way to JavaScript's clock", "submit the operation now instead"},
	{[]string{"env.memory"}, "a memory, which a plugin must define itself",
		"link without --import-memory and -shared; for AssemblyScript, compile without --importMemory"},
	{[]string{"env.table", "env.__indirect_function_table", "env.__*_base", "env.__stack_pointer", "GOT.*"}, "a part of dynamic linking",
		"link without -shared and --import-table; for Emscripten, without -sSIDE_MODULE; for AssemblyScript, without --importTable"},
	{[]string{"gojs.*", "go.*"}, "a part of Go's runtime for browsers",
		"build with GOOS=wasip1 and -buildmode=c-shared; for TinyGo, with -target=wasip1"},
	{[]string{"wbg.*", "__wbindgen*", "*.__wbg_*", "*.__wbindgen*"}, "glue that Rust's wasm-bindgen makes for JavaScript",
		`find the crate with "cargo tree -i wasm-bindgen", and turn off its feature for JavaScript, such as js or wasm_js`},
	{[]string{"env.emscripten_*", "env._emscripten_*", "env.invoke_*", "env.__syscall_*"}, "a part of Emscripten's runtime in JavaScript",
		`link with "-sSTANDALONE_WASM --no-entry", or build with clang --target=wasm32`},
	{[]string{"wasi.thread-spawn"}, "WASI's call to start a thread", "build for wasm32-wasip1, without threads"},
	{[]string{"wasi_unstable.*", "wasi:*"}, "a call of another version of WASI", "build for wasm32-wasip1"},
	{[]string{"env.input", "env.submit", "env.helper"}, "one of the ABI's functions, but not from " + abi.ImportModule,
		`name the module: import_module("drover_v1") in C, wasm_import_module in Rust, extern "drover_v1" in Zig, or @external in AssemblyScript`},
	{[]string{abi.ImportModule + ".*"}, "none of the ABI's functions", "import only input, submit and helper"},
	{[]string{"env.*"}, "a symbol that nothing in the module defines",
		"define it, or link the library that has it; without --allow-undefined the linker says who uses it"},
}

// checkImport says what an import is, and how to be rid of it, unless drover provides it.
func checkImport(module, name string, isFunction bool) error {
	if isFunction && (module == wasi_snapshot_preview1.ModuleName || module == abi.ImportModule && slices.Contains(abiImports, name)) {
		return nil
	}
	if strings.HasPrefix(module, "drover_v") && module != abi.ImportModule {
		return problem.New("it is built for the ABI %.64s, and this drover speaks %s", module, abi.ImportModule).
			Fix("upgrade drover, or use a build of the module for %s", abi.ImportModule)
	}
	full := module + "." + name
	for _, known := range foreignImports {
		if slices.ContainsFunc(known.patterns, func(pattern string) bool { return matches(pattern, full) }) {
			return problem.New("it imports %.128q, which drover does not provide: that is %s", full, known.what).Fix("%s", known.remedy)
		}
	}
	return problem.New("it imports %.128q, which drover does not provide", full).
		Fix("import only functions, from %s and %s", abi.ImportModule, wasi_snapshot_preview1.ModuleName)
}

// matches lets a * stand for slashes too, which a module's name may have.
func matches(pattern, name string) bool {
	found, _ := path.Match(pattern, strings.ReplaceAll(name, "/", " "))
	return found
}
