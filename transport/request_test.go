package transport_test

import (
	"io"
	"reflect"
	"testing"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

func TestARequestIsTheWholeQuestion(t *testing.T) {
	t.Parallel()
	env := []string{"A=1"}
	seen := map[transport.Request]transport.Op{}
	for _, op := range []transport.Op{
		&transport.Stat{Path: "/a"}, &transport.Stat{Path: "/a", Follow: true}, &transport.Stat{Path: "/a\xff"}, &transport.Glob{Pattern: "/a"},
		&transport.Read{Read: abi.Read{Path: "/a"}}, &transport.List{List: abi.List{Path: "/a"}}, &transport.Dial{Dial: abi.Dial{Address: "a:1"}},
		&transport.Expand{Expand: abi.Expand{Text: "$A"}}, &transport.Expand{Expand: abi.Expand{Text: "$A"}, Env: env},
		&transport.Write{Write: abi.Write{Path: "/a"}}, &transport.Write{Write: abi.Write{Path: "/a"}, Env: env},
		&transport.Mkdir{Path: "/a"}, &transport.Remove{Path: "/a"}, &transport.Link{Path: "/a"}, &transport.Change{Path: "/a"},
		&transport.Exec{Exec: abi.Exec{Argv: []string{"a b"}}}, &transport.Exec{Exec: abi.Exec{Argv: []string{"a", "b"}}}, &transport.Exec{Exec: abi.Exec{Argv: []string{"a", "b"}, ReadOnly: true}},
		&transport.PowerShell{Env: env}, &transport.PowerShell{Params: "{}"},
	} {
		request, _ := transport.RequestOf(op)
		if again, err := request.Op(); err != nil || !reflect.DeepEqual(again, op) {
			t.Errorf("%+v came back as %+v, %v", op, again, err)
		}
		if other := seen[request]; other != nil {
			t.Errorf("%+v and %+v have one request", op, other)
		}
		seen[request] = op
	}
	answered := &transport.Read{Read: abi.Read{Path: "/a", SHA1: "b", Outcome: abi.Outcome{Err: io.EOF}}, To: io.Discard}
	if request, _ := transport.RequestOf(answered); seen[request] == nil {
		t.Error("a reply or a stream is part of a request")
	}
}
