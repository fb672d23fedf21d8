package web

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

// questionsOf sets the earlier questions apart from the open ones and the latest that has ended.
func questionsOf(r *launch.Record) (current, earlier []*launch.Question) {
	for _, q := range r.Questions() {
		if q.Open {
			current = append(current, q)
		} else {
			earlier = append(earlier, q)
		}
	}
	last := max(0, len(earlier)-1)
	return slices.Concat(earlier[last:], current), earlier[:last]
}

// noteOn says who gave a reply, and what came of it.
func noteOn(r launch.Reply) note {
	switch {
	case r.Verdict == nil:
		return note{"info", "An answer waits for a worker to judge it."}
	case r.Verdict.Refusal != "":
		return note{"warning", refusalOf("answer", r.Verdict, r.Time)}
	}
	did := "Rejected"
	if r.Approve {
		did = "Approved"
	}
	text := fmt.Sprintf("%s by %s at %s", did, who(r.Verdict), stamp(r.Time))
	if r.Note != "" {
		text += ": " + r.Note
	}
	return note{"info", text}
}

// answer signs for the question that the form names, and never for whichever is open now.
func (s *site) answer(r *http.Request) (reply, error) {
	id, answer := r.PostForm.Get("question"), r.PostForm.Get("answer")
	if id == "" || answer != "approve" && answer != "reject" {
		return nil, errBadForm
	}
	record, err := s.read(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return redirect("/launches/" + record.ID), s.client.Answer(r.Context(), record, id, answer == "approve", r.PostForm.Get("note"))
}
