//go:build !darwin

package journal

func bootID() string { return contents("/proc/sys/kernel/random/boot_id") }
