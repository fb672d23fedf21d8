package config

import (
	"strings"
	"time"
)

// A GalaxyServer is where "drover install" looks for roles and collections.
type GalaxyServer struct {
	Name, URL                       string
	Token, Username, Password       string
	AuthURL, ClientID, ClientSecret string // for single sign-on
	IgnoreCerts                     bool
	Timeout                         time.Duration
}

// readGalaxyServers reads the section of each server in galaxy_server_list.
func (l *loader) readGalaxyServers() {
	for _, name := range l.s.GalaxyServerList {
		s := GalaxyServer{Name: name, Timeout: l.s.Galaxy.Timeout}
		validate := !l.s.Galaxy.IgnoreCerts
		for key, f := range map[string]field{
			"url": text(&s.URL), "token": text(&s.Token), "username": text(&s.Username), "password": text(&s.Password),
			"auth_url": text(&s.AuthURL), "client_id": text(&s.ClientID), "client_secret": text(&s.ClientSecret),
			"validate_certs": boolean(&validate), "timeout": seconds(&s.Timeout),
		} {
			in, found := l.strongest("", "galaxy_server."+name+"."+key, strings.ToUpper("GALAXY_SERVER_"+name+"_"+key))
			if !found {
				continue
			}
			if err := f.set(in); err != nil {
				l.fail(in.origin, "%s: %w", key, err).Fix("correct it for the Galaxy server %s", name)
			}
		}
		s.IgnoreCerts = !validate
		l.s.GalaxyServers = append(l.s.GalaxyServers, s)
	}
}
