package choose

import (
	"fmt"
	"slices"
)

// A sifter finds by halving the items that spoil a set: k of n take about
// 2k·log n trials. Each trial adds some items to those accepted so far, so the
// accepted ones have passed together, and of two that clash only one is lost.
type sifter[T any] struct {
	try    func([]T) (fault string, err error)
	split  func([]T) int // where to divide two or more items
	trials int           // that are left, before a failing group is rejected whole

	accepted []T
	rejected []rejection[T]
}

type rejection[T any] struct {
	item  T
	fault string
	after int // how many were accepted then
}

func (s *sifter[T]) run(items []T) error {
	if err := s.sift(items); err != nil {
		return err
	}
	// An item may have failed only for want of one that was accepted later.
	first := s.rejected
	s.rejected = nil
	for _, r := range first {
		if r.after == len(s.accepted) || s.trials <= 0 {
			s.rejected = append(s.rejected, r)
		} else if err := s.sift([]T{r.item}); err != nil {
			return err
		}
	}
	return nil
}

func (s *sifter[T]) sift(items []T) error {
	s.trials--
	fault, err := s.try(slices.Concat(s.accepted, items))
	switch {
	case err != nil:
		return err
	case fault == "":
		s.accepted = append(s.accepted, items...)
		return nil
	case len(items) == 1 || s.trials <= 0:
		if len(items) > 1 {
			fault = fmt.Sprintf("it is one of %d fixes that were tried only together, and %s", len(items), fault)
		}
		for _, item := range items {
			s.rejected = append(s.rejected, rejection[T]{item, fault, len(s.accepted)})
		}
		return nil
	}
	middle := s.split(items)
	if err := s.sift(items[:middle]); err != nil {
		return err
	}
	return s.sift(items[middle:])
}
