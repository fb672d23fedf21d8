package config

func (c *checker) settings(key string, job *Job) {}
