package journal

import (
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// doubled returns a value that holds leaf 2^times times.
func doubled(leaf any, times int) any {
	for i := range times {
		if i%2 == 0 {
			leaf = []any{leaf, leaf}
		} else {
			leaf = value.DictOf("a", leaf, "b", leaf)
		}
	}
	return leaf
}

func TestAnEditAtTheEndOfALargeValueChangesItsDigest(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	for name, ending := range map[string]func(last any) any{
		"a long list":   func(last any) any { return append(make([]any, maxWalkedParts), last) },
		"shared parts":  func(last any) any { return value.Tuple{doubled(1, 200), last} },
		"a shared text": func(last any) any { return []any{doubled(long, 19), last} },
		"a variable":    func(last any) any { return vars.Layer{"a": {Value: doubled(1, 200)}, "b": {Value: last}} },
		"a key":         func(last any) any { return value.DictOf("a", doubled(1, 200), last, nil) },
	} {
		if digestBasis.With(ending("old")) == digestBasis.With(ending("new")) {
			t.Errorf("%s: the edit goes unseen", name)
		}
	}
}

func TestALargeDigestGoesByContentAlone(t *testing.T) {
	list, text := []any{1, 2, 3}, strings.Repeat("x", 1000)
	shared := digestLarge([]any{list, list, list[:2], text, text, text[:999], []any{}, value.Tuple(list)})
	apart := digestLarge([]any{list, slices.Clone(list), []any{1, 2}, text, strings.Clone(text), strings.Repeat("x", 999), []any(nil), []any{1, 2, 3}})
	if shared != apart {
		t.Errorf("got %d with shared parts and %d without", shared, apart)
	}
	if digestLarge([]any{list, list[:2]}) == digestLarge([]any{list, list}) || digestLarge([]any{list[:1], 2}) == digestLarge([]any{list[:2]}) {
		t.Error("different values have one digest")
	}
}

func TestDigestsAreThoseThatJournalsHold(t *testing.T) {
	for _, tc := range []struct {
		v    any
		want Digest
	}{
		{vars.Layer{"v": {Value: value.DictOf("a", []any{1, 2.5, nil, true}, 2, value.Tuple{"t"})}}, 17038224650716869510},
		{make([]any, maxWalkedParts-1), 8535690670616218432},
		{doubled("leaf", 200), 15379120870630368739},
	} {
		if got := digestBasis.With(tc.v); got != tc.want {
			t.Errorf("got %d, want %d", got, tc.want)
		}
	}
}
