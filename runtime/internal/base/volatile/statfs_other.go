//go:build !linux && !darwin && !freebsd

package volatile

func inMemory(string) bool { return false }
