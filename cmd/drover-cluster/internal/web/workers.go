package web

import "net/http"

func (s *site) workers(r *http.Request) (reply, error) {
	loads, err := s.client.Cluster.Loads(r.Context())
	return page{Template: "workers", Title: "Workers", Section: "workers", Refresh: seldom, Data: loads}, err
}
