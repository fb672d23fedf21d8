package install

import (
	"errors"
	"sync"
)

// inParallel gives f's result for each input, in order, and all its errors.
func inParallel[In, Out any](inputs []In, f func(In) (Out, error)) ([]Out, error) {
	results, errs := make([]Out, len(inputs)), make([]error, len(inputs))
	var all sync.WaitGroup
	for i, input := range inputs {
		all.Go(func() { results[i], errs[i] = f(input) })
	}
	all.Wait()
	return results, errors.Join(errs...)
}

// A memo computes the value of each key once, however many goroutines ask.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	once, _ := m.values.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (V, error))()
}

// first picks the one piece of a requirement that names no more.
func first(pieces []*piece, err error) (*piece, error) {
	if err != nil {
		return nil, err
	}
	return pieces[0], nil
}
