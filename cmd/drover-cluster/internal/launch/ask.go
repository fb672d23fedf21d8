package launch

import "encoding/json"

// AskWorkflow has a worker answer a signed order.Ask. It returns an age file, sealed to
// the Ask's recipient, that holds an [AskReply] as JSON.
const AskWorkflow = "drover.ask.v1"

// An AskReply has one of a Refusal, the Error that kept a worker from answering, and the Value.
type AskReply struct {
	Refusal string          `json:"refusal,omitempty"`
	Error   string          `json:"error,omitempty"`
	Value   json.RawMessage `json:"value,omitempty"`
}
