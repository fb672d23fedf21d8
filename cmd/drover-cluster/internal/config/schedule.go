package config

// A Schedule launches a job at set times.
type Schedule struct{}
