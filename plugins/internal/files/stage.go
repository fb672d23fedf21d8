package files

import (
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Stage calls work with a private directory in parent, where a program can make what is
// then to be moved into place, and removes it afterwards. Unlike [WithScratch] it is part
// of a change: check mode makes no directory, so work must send nothing but by Apply.
func Stage(h *sdk.Host, parent string, work func(dir string) error) error {
	create := Script("mktemp -d " + sdk.Quote(Join(Operand(parent), ".drover-XXXXXXXX")))
	if err := Apply(h, create); err != nil && create.Status > 0 {
		said := strings.Split(strings.TrimSpace(create.Stderr), ": ")
		return sdk.Errorf("cannot write in %s: %s", parent, said[len(said)-1]).Fix("check that this directory exists, and that the task's user may write there")
	} else if err != nil {
		return err
	}
	dir := strings.TrimSuffix(create.Stdout, "\n")
	err := work(dir)
	if failure := Apply(h, &abi.Remove{Path: dir}); err == nil {
		err = failure
	}
	return err
}
