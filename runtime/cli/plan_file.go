package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// readPlan's error is [runtime.ErrNoPlan] for any other kind of file.
func readPlan(path string) (*runtime.Plan, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, problem.New("cannot read the plan: %w", err).Fix("name a file that drover plan -o wrote")
	}
	defer file.Close()
	var plan *runtime.Plan
	if info, statErr := file.Stat(); statErr == nil && info.IsDir() {
		err = runtime.ErrNoPlan
	} else {
		plan, err = runtime.ReadPlan(file)
	}
	return plan, problem.Locate(problem.Pos{File: path}, err)
}

// claimPlanFile makes sure that a plan can be saved at path, and returns what saves one.
func claimPlanFile(path string) (save func(*runtime.Plan) error, _ error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > 0) && !isPlan(path) {
		return nil, problem.New("%s exists, and is not a plan", path).Fix("give -o another file, or remove that one")
	}
	unwritable := func(err error) error {
		return problem.New("cannot save the plan: %w", err).Fix("give -o a file in a folder that you may write to")
	}
	fill, err := output.Claim(path)
	if err != nil {
		return nil, unwritable(err)
	}
	return func(plan *runtime.Plan) error {
		var data bytes.Buffer
		if err := plan.Save(&data); err != nil {
			return err
		}
		if err := fill(data.Bytes()); err != nil {
			return unwritable(err)
		}
		return nil
	}, nil
}

// refusePlans refuses a plan that is given in place of a playbook.
func refusePlans(playbooks []string) error {
	for _, path := range playbooks {
		if isPlan(path) {
			return problem.New("%s is a plan, not a playbook", path).
				Fix("to apply it: drover apply %[1]s; to see it: drover report %[1]s --format text", shellWord(path))
		}
	}
	return nil
}

// isPlan reports whether a file begins as a plan does, even if it is damaged further on.
func isPlan(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // a pipe can be read only once
		return false
	}
	_, err := readPlan(path)
	_, unreadable := errors.AsType[*fs.PathError](err)
	return !unreadable && !errors.Is(err, runtime.ErrNoPlan)
}

// checkFileName refuses the values of -o that were hardly meant as a file. The flag
// formFlag chooses the form of output.
func checkFileName(formFlag string) func(string) error {
	return func(name string) error {
		switch {
		case name == "" || name == "-":
			return errors.New("name a file")
		case slices.Contains([]string{"text", "json", "markdown", "html"}, name):
			return fmt.Errorf("it takes a file's name: for the form, give %s %s", formFlag, name)
		case name == "ut" || strings.HasPrefix(name, "ut="): // Terraform's -out
			return errors.New("write -o FILE, not -out")
		}
		return nil
	}
}

// shellWord quotes text, if a shell would not take it as it is.
func shellWord(text string) string {
	if !strings.ContainsAny(text, " \t\n!\"#$&'()*;<>?[\\]^`{|}~") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
