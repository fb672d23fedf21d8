// Command soak runs a long playbook as drover's command line would, and says what
// the process held after each lap. Its arguments are those of "drover run", and its
// output is drover's. The samples go to the file that -samples names, as JSON.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/drover-run/drover/runtime/cli"
)

func main() {
	path := flag.String("samples", "samples.json", "where to write the samples")
	flag.Parse()
	samples, err := watch(flag.Args())
	if err != nil {
		log.Fatal(err)
	}
	text, _ := json.Marshal(samples) // they are numbers
	if err := os.WriteFile(*path, text, 0o600); err != nil {
		log.Fatal(err)
	}
}

// A sample is what the process holds while every host waits.
type sample struct {
	Heap        int // live bytes
	Resident    int // bytes, the guests' memories among them
	Goroutines  int
	Descriptors int
}

// watch runs a playbook, and takes a sample whenever that calls the address in its
// variable "checkpoint".
func watch(args []string) (samples []sample, failure error) {
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		s, err := take()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
		samples = append(samples, s)
	}))
	code := cli.Main(append([]string{"drover", "run", "-e", "checkpoint=" + server.URL}, args...))
	server.Close()
	if code != 0 {
		return nil, fmt.Errorf("drover ended with status %d", code)
	}
	return samples, nil
}

func take() (sample, error) {
	runtime.GC() // only a second collection empties each sync.Pool
	debug.FreeOSMemory()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	descriptors, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return sample{}, err
	}
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return sample{}, err
	}
	var size, resident int // pages
	_, err = fmt.Sscan(string(statm), &size, &resident)
	return sample{int(memory.HeapAlloc), resident * os.Getpagesize(), runtime.NumGoroutine(), len(descriptors)}, err
}
