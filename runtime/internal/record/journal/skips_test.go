package journal

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// write records tasks, each named by its step, and returns the journal's ID and size.
func write(t *testing.T, folder Folder, tasks []Task) (id string, size int64) {
	w, err := folder.Create(Options{})
	if err != nil {
		t.Fatal(err)
	}
	w.nextPlay()
	w.nextBatch(event.PlayStart{}, nil)
	for _, want := range tasks {
		result := event.Result{Task: &event.Task{Step: want.Step, Name: want.Name}, Host: want.Host, Status: want.Status, Delegate: want.Delegate}
		e, _ := trackOf(t, w, want.Host).Begin(engine.Site{Info: result.Task, Digest: engine.Digest(digestBasis.text(want.Name))})
		began := w.started.Add(want.Start.Sub(time.Time{}))
		end(t, e, &task.Outcome{TaskDone: event.TaskDone{Result: result, Took: want.Took, Secret: want.Withheld}, Began: began})
	}
	w.Close(0)
	info, err := os.Stat(folder.path(w.ID))
	if err != nil {
		t.Fatal(err)
	}
	return w.ID, info.Size()
}

func TestSkipsComeBackInTheirPlaces(t *testing.T) {
	random, folder := rand.New(rand.NewPCG(7, 8)), newFolder(t)
	tasks := make([]Task, 10_000) // several buffers
	for i := range tasks {
		tasks[i] = Task{
			Step: string([]byte{0xfe, byte(random.IntN(2))}), Name: fmt.Sprint("t", i/50%7), Host: fmt.Sprint(`"h`, random.IntN(3)), Status: event.Skipped,
			Start: time.Time{}.Add(micros(random.Int64N(1e6))), Took: micros(random.Int64N(3)),
		}
		switch random.IntN(40) {
		case 0:
			tasks[i].Status = event.Changed
		case 1:
			tasks[i].Withheld = true
		case 2:
			tasks[i].Delegate = "other"
		}
	}
	id, _ := write(t, folder, tasks)
	resumed, err := folder.Resume(id)
	if err != nil || resumed.Gap || len(resumed.Plays[0].Tasks) != len(tasks) {
		t.Fatalf("got %+v, %v", resumed, err)
	}
	defer resumed.Close()
	met := map[key]int{}
	for i, got := range resumed.Plays[0].Tasks {
		if got.Start = (time.Time{}).Add(got.Start.Sub(resumed.Started)); !reflect.DeepEqual(got, tasks[i]) {
			t.Fatalf("task %d is %+v, want %+v", i, got, tasks[i])
		}
		first := key{play: 1, host: got.Host, digest: digestBasis.text(got.Name)}
		k := first
		k.nth = met[first]
		met[first]++
		if p := resumed.past.find(k); p == nil || p.end != i+1 || p.status != got.Status {
			t.Fatalf("a resume knows task %d as %+v", i, p)
		}
	}
}

func TestASkipTakesAFewBytes(t *testing.T) {
	var tasks []Task
	for step := range 50 {
		for host := range 200 {
			tasks = append(tasks, Task{Step: fmt.Sprint(step), Name: fmt.Sprint(step), Host: fmt.Sprint("h", host), Status: event.Skipped})
		}
	}
	if _, size := write(t, newFolder(t), tasks); size > 16*int64(len(tasks)) {
		t.Errorf("%d skips take %d bytes", len(tasks), size)
	}
}
