package crypt

import (
	"strings"
	"testing"
)

// The answers are libxcrypt's. The passwords' lengths lie on both sides of each digest's size.
func TestHashesAreThoseOfTheSystem(t *testing.T) {
	for _, tc := range []struct {
		scheme Scheme
		length int
		salt   string
		rounds int
		want   string
	}{
		{MD5, 0, "abcdefg/", 0, "$1$abcdefg/$rT1q1d3eKfKAkEjHmMYWN/"},
		{MD5, 16, "", 0, "$1$$fyEVQY16ad/097IUx9Lhx."},
		{MD5, 17, "s", 0, "$1$s$Md6kW33e1JN1mkEZ5MzvP/"},
		{MD5, 511, "abcdefg/", 0, "$1$abcdefg/$B/1PUXdENC9E.lc1vnGxU/"},
		{SHA256, 0, "abcdefgh./012345", 1000, "$5$rounds=1000$abcdefgh./012345$cFObjb9HlLvDF45NXL6JAZ1xn4gmU82pCLmyS2wyMt/"},
		{SHA256, 32, "", 5000, "$5$$Y5wOEFuTY2A6JBd4Lc/3GwAr0p4t9rBEMOc1RBnJuy1"},
		{SHA256, 33, "s", 1001, "$5$rounds=1001$s$ap5e7QLocFI47gNq7azOK19pog2hHBMQudSRdhkCqzC"},
		{SHA256, 511, "abcdefgh./012345", 1000, "$5$rounds=1000$abcdefgh./012345$A0CQ/v2hw4yn4HQdl3vK0vPX4CT.GaLLHVsDJJ.hug."},
		{SHA512, 0, "abcdefgh./012345", 1000, "$6$rounds=1000$abcdefgh./012345$0REbw9/jk1o9t/F1YdaDaCyi9RhtFgAsLykLJ5LAK3Lqa8zTY.NTY/yWJ4RNMWtq6FXvmdqgXHV3tQYE.L.lV0"},
		{SHA512, 64, "", 5000, "$6$$3WjS06m/7F5WB18pK6XPRr.uapOXdiXKvMOIvoLWkJoZxv/V.R/yE2t7W/odmMmb5bp9oYSD1jpCHec8g41O00"},
		{SHA512, 65, "s", 1001, "$6$rounds=1001$s$OFS3UKBGfAPD84CWgsTDGqrShLQlwsABfZAtOHX0Ne3slvQ3.UzOvOw91avL9kEKY0jdjoGZIz1EaywJgpn2q/"},
		{SHA512, 511, "abcdefgh./012345", 1000, "$6$rounds=1000$abcdefgh./012345$.0FCamAuNo8.LCILunu0qQABuVYEJIwOPbfncitTuptLz6IunVmzC09f/ros8rhLoDeKyIAC0X7cRVqCwZKaz/"},
	} {
		if got, err := tc.scheme.Hash(strings.Repeat("password", 64)[:tc.length], tc.salt, tc.rounds, ""); got != tc.want || err != nil {
			t.Errorf("%d bytes: got %s, %v; want %s", tc.length, got, err, tc.want)
		}
	}
}
