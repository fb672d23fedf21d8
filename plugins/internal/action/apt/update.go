package apt

import (
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
)

// listsTime prints when the package lists last changed, or 0.
const listsTime = `{ stat -c %Y /var/lib/apt/periodic/update-success-stamp || stat -c %Y /var/lib/apt/lists || echo 0; } 2>/dev/null`

// An updater refreshes the package lists.
type updater struct{ retries, maxDelay, lockTimeout int }

func (u *updater) declareRetries(s *sdk.Spec) {
	s.Int(&u.retries, "update_cache_retries", "How many times to try refreshing the lists.").Default(5)
	s.Int(&u.maxDelay, "update_cache_retry_max_delay", "The most seconds between two tries. The wait starts at one and doubles.").Default(12)
}

// updateLists returns the lists' new time.
func (u *updater) updateLists(h *sdk.Host) (int, error) {
	for attempt, waited := 1, 0; ; {
		update, stamp := tool.Command("apt-get", "-q", "update"), tool.QueryScript(listsTime)
		if err := h.Apply(nil, update, stamp); err != nil {
			return 0, err
		}
		// For a server that does not answer, apt-get only warns.
		if update.Status == 0 && !strings.Contains(update.Stderr, "W: Some index files failed to download") {
			return number(stamp.Stdout), nil
		}
		switch complaint := strings.TrimSpace(update.Stderr); {
		case strings.Contains(complaint, "Could not get lock") && waited < u.lockTimeout:
			waited++
			h.Sleep(time.Second)
		case strings.Contains(complaint, "Unable to lock") || strings.Contains(complaint, "Could not open lock"):
			return 0, sdk.Errorf("Failed to lock apt for exclusive operation: %s", complaint).Fix("use become, or a longer lock_timeout")
		case attempt >= u.retries:
			return 0, sdk.Errorf("Failed to update apt cache after %d retries: %s", attempt, complaint)
		default:
			h.Sleep(time.Duration(min(1<<min(attempt-1, 20), u.maxDelay)) * time.Second)
			attempt++
		}
	}
}

func number(text string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(text))
	return n
}
