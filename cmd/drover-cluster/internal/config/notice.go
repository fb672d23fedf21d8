package config

// A Notice is a webhook that hears of a job's launches.
type Notice struct{}

func (c *checker) notices(key string, job *Job) {}
