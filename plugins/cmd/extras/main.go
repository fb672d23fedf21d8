// Extras is the module of the built-in plugins that many runs never use. It is
// loaded when one of them is first called.
//
// Each of the other files here registers one package's plugins.
package main

// The SDK exports the module's entry point.
import _ "github.com/drover-run/drover/sdk"

func main() {}
