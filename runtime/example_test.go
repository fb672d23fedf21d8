package runtime_test

import (
	"context"
	"fmt"
	"log"

	"github.com/drover-run/drover/runtime"
)

func ExampleRun() {
	code, err := runtime.Run(context.Background(), runtime.Options{
		Playbooks: []string{"testdata/greet.toml"},
		Inventory: []string{"web1,web2,"},
		ExtraVars: []string{"greeting=Hello"},
		Settings:  map[string]string{"forks": "1"},
		Events: func(e runtime.Event) {
			if done, ok := e.(runtime.TaskDone); ok {
				fmt.Println(done.Task.Name, "said", done.Values.At("stdout"))
			}
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("exit code", code)
	// Output:
	// Greet said Hello, web1
	// Greet said Hello, web2
	// exit code 0
}
