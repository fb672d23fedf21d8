package transport_test

import (
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/windowstest"
)

// overPSRP returns a target whose session is with real PowerShell, behind real OpenSSH.
func overPSRP(t *testing.T) *target {
	s := member(testenv.PowerShellFleet(t, 1), 0)
	s.Subsystem = "powershell"
	x := overSSH(t, s)
	x.powerShell = true
	return x
}

func TestPSRP(t *testing.T) {
	t.Parallel()
	suite(overPSRP(t))
}

func TestPSRPWindowsSuite(t *testing.T) {
	t.Parallel()
	windowstest.Suite(t, windowstest.As(overPSRP(t).session, nil))
}
