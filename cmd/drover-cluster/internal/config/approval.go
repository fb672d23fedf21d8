package config

// An Approval says what a job's launches wait for, and who may answer its questions.
type Approval struct {
	// Of is "launch" or "plan". With neither, only a strategy's questions wait.
	Of string
}

func (c *checker) approval(key string, job *Job) {}
