package parcel

import (
	"context"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/drover-run/drover/internal/problem"
)

const maxTags = 100_000

// tagOf spells a version as a tag, which cannot hold +.
func tagOf(version string) string { return strings.ReplaceAll(version, "+", "_") }

// semantic spells a tag for package semver.
func semantic(tag string) string {
	return "v" + strings.TrimPrefix(strings.Replace(tag, "_", "+", 1), "v")
}

// isVersion is true of 1.4.0 and v2.0.0-rc1, but not of tags that move, such as 1.4 and latest.
func isVersion(tag string) bool { return strings.Count(tag, ".") >= 2 && semver.IsValid(semantic(tag)) }

// Newest returns the source of the latest module from an origin. That is the origin
// itself, unless it names a version in a registry that has a higher one.
func Newest(ctx context.Context, origin string) (string, error) {
	if ref, err := parseReference(origin); err != nil || !isVersion(ref.Reference) {
		return origin, nil
	}
	ctx, cancel := context.WithTimeout(ctx, maxTransfer)
	defer cancel()
	r, err := openRepository(ctx, origin)
	if err != nil {
		return "", err
	}
	ref := r.Reference
	ref.Reference, err = r.newest(ctx, ref.Reference)
	return addressOf(ref), r.explain(err)
}

// newest returns the highest tag that is a release, or from if none is above that.
func (r repository) newest(ctx context.Context, from string) (string, error) {
	seen := 0
	err := r.Tags(ctx, "", func(tags []string) error {
		if seen += max(1, len(tags)); seen > maxTags {
			return problem.New("it has more than %d tags, which is the limit", maxTags).Fix("add it with the tag that you want")
		}
		for _, tag := range tags {
			if v := semantic(tag); isVersion(tag) && semver.Prerelease(v) == "" && semver.Compare(v, semantic(from)) > 0 {
				from = tag
			}
		}
		return nil
	})
	return from, err
}

// SameOrigin reports whether two origins differ at most in the version that they name in a
// registry. Other tags of one repository may be other modules.
func SameOrigin(a, b string) bool { return a != "" && withoutVersion(a) == withoutVersion(b) }

func withoutVersion(origin string) string {
	ref, err := parseReference(origin)
	if err != nil || !isVersion(ref.Reference) && ref.Reference != "latest" {
		return origin
	}
	ref.Reference = ""
	return addressOf(ref)
}
