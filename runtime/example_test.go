package runtime_test

import (
	"context"
	"fmt"
	"log"
	"os"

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

func ExampleOpen() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	request := runtime.Request{
		Playbooks: []string{"testdata/release.toml"},
		ExtraVars: []string{"signal=" + dir + "/ready"},
		Settings: map[string][]string{
			"inventory":   {"web1,"},
			"journal_dir": {dir + "/runs"},
			"journal_key": {dir + "/key"},
		},
	}
	var id string
	project, err := runtime.Open(request, runtime.Caller{
		Started: func(s runtime.Started) { id = s.ID },
		Events: func(e runtime.Event) {
			if done, ok := e.(runtime.TaskDone); ok {
				fmt.Println(done.Task.Name, done.Status)
			}
		},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(project.Run(ctx)) // fails, since the file "ready" is missing

	_ = os.WriteFile(dir+"/ready", nil, 0o600)
	fmt.Println(project.Resume(ctx, id))
	// Output:
	// Build changed
	// Release failed
	// 2 <nil>
	// Release changed
	// 0 <nil>
}

func ExampleProject_Plan() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	request := runtime.Request{
		Playbooks: []string{"testdata/motd.toml"},
		ExtraVars: []string{"dir=" + dir},
		Settings: map[string][]string{
			"inventory":   {"web1,"},
			"journal_dir": {dir + "/runs"},
			"journal_key": {dir + "/key"},
		},
	}
	project, err := runtime.Open(request, runtime.Caller{})
	if err != nil {
		fmt.Println(err)
		return
	}
	plan, code, err := project.Plan(ctx)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println("exit code", code, "and changes on", plan.Review().Drifted(true))

	if project, err = runtime.Open(plan.Request(), runtime.Caller{}); err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(project.Apply(ctx, plan))

	if plan, _, err = project.Plan(ctx); err == nil {
		_ = runtime.WriteReview(os.Stdout, plan.Review(), "text")
	}
	// Output:
	// exit code 3 and changes on [web1]
	// 0 <nil>
	// No changes on 1 host.
}
