package conform

import (
	"context"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file holds the trials of connections and filters.

func (k *kit) connectionTrials(d *abi.Declaration, args value.Dict) iter.Seq[trial] {
	connection := k.module.Connection(d.Name)
	connect := func(ctx context.Context) error {
		k.stage.offline = true
		dialer := transport.NewDialer(transport.Options{})
		defer dialer.Close()
		session, err := connection.Connect(ctx, dialer, args, false)
		if err != nil {
			return err
		}
		err = session.Close()
		k.stage.engaged = true
		return err
	}
	return slices.Values([]trial{
		{"a first session", willing, connect},
		{"servers and programs say no", refusing, connect},
		{"requests and programs fail", broken, connect},
		{"a session after those", willing, connect},
	})
}

func (k *kit) filterTrials(d *abi.Declaration, args value.Dict) iter.Seq[trial] {
	filter := k.module.Filter(d.Name)
	on := func(name string, inputs ...any) trial {
		return trial{name, willing, func(context.Context) error {
			_, err := filter.Apply(inputs, args)
			k.stage.engaged = k.stage.engaged || err == nil && len(inputs) > 0
			return err
		}}
	}
	return slices.Values([]trial{
		on("text", "Sample text, 1"),
		on("empty text", ""),
		on("text beyond ASCII", "Žluťoučký 馬 🐎"),
		on("text that is not UTF-8", "\xff\x00"),
		on("long text", strings.Repeat("sample ", 10_000)),
		on("a number", 42),
		on("the lowest number", math.MinInt64),
		on("a fraction", -1.5),
		on("a boolean", true),
		on("none", nil),
		on("a list", []any{1, "two", nil, []any{}}),
		on("an empty list", []any{}),
		on("a dict", value.DictOf("name", "sample", 2, value.DictOf("deep", []any{1.5}))),
		on("many inputs at once", slices.Repeat([]any{"sample"}, 1000)...),
		on("many numbers at once", slices.Repeat([]any{7}, 1000)...),
		on("no input"),
	})
}
