package sandbox

import (
	"strings"
	"testing"
)

// The examples' tests have the imports of AssemblyScript and clang from those compilers.
func TestAnUnknownImportSaysHowToBeRidOfIt(t *testing.T) {
	for _, tc := range []struct{ module, name, want string }{
		{"__wbindgen_placeholder__", "__wbindgen_describe", "cargo tree -i wasm-bindgen"},
		{"./slug_bg.js", "__wbg_now_2e07", "cargo tree -i wasm-bindgen"},
		{"env", "emscripten_notify_memory_growth", "-sSTANDALONE_WASM"},
		{"GOT.mem", "errno", "without -shared"},
		{"wasi:io/streams@0.2.0", "read", "wasm32-wasip1"},
		{"drover_v1", "exec", "only input, submit and helper"},
		{"drover_v2", "submit", "upgrade drover"},
		{"mine", "own", "import only functions"},
	} {
		if err := checkImport(tc.module, tc.name, true); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s.%s: got %v, want %s", tc.module, tc.name, err, tc.want)
		}
	}
	if checkImport("drover_v1", "submit", true) != nil || checkImport("wasi_snapshot_preview1", "fd_write", false) == nil {
		t.Error("exactly the functions of the ABI and of WASI are provided")
	}
}
