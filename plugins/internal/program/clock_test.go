package program

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestTimestampAgreesWithFormat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		instant, offset := time.Unix(0, random.Int64()), random.IntN(26*3600)-12*3600
		want := instant.In(time.FixedZone("", offset)).Format("2006-01-02 15:04:05.000000")
		if got := timestamp(instant, offset); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestDelta(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0:                          "0:00:00.000000",
		-time.Second:               "0:00:00.000000",
		1234567 * time.Microsecond: "0:00:01.234567",
		11*time.Hour + 59*time.Minute + 5*time.Second + 7999: "11:59:05.000007",
	} {
		if got := delta(d); got != want {
			t.Errorf("%v: got %s, want %s", d, got, want)
		}
	}
}
