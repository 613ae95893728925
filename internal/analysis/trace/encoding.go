package trace

import (
	"bytes"
	"encoding/gob"
	"slices"
)

// A storedShare holds each list of methods once. The edges into the methods of one type
// share their Offers, and gob would write a type with n methods n times.
type storedShare struct {
	Edges   []Edge // less their Offers
	Targets []Target
	Lists   [][]string
	Offers  []int // for each edge, 1 + an index of Lists, or 0
}

// GobEncode implements [gob.GobEncoder].
func (s Share) GobEncode() ([]byte, error) {
	if len(s.Edges)+len(s.Targets) == 0 {
		return nil, nil
	}
	stored := storedShare{Edges: slices.Clone(s.Edges), Targets: s.Targets, Offers: make([]int, len(s.Edges))}
	numbers := map[*string]int{}
	for i, edge := range s.Edges {
		if len(edge.Offers) == 0 {
			continue
		}
		if numbers[&edge.Offers[0]] == 0 {
			stored.Lists = append(stored.Lists, edge.Offers)
			numbers[&edge.Offers[0]] = len(stored.Lists)
		}
		stored.Offers[i], stored.Edges[i].Offers = numbers[&edge.Offers[0]], nil
	}
	var out bytes.Buffer
	err := gob.NewEncoder(&out).Encode(stored)
	return out.Bytes(), err
}

// GobDecode implements [gob.GobDecoder].
func (s *Share) GobDecode(data []byte) error {
	var stored storedShare
	if len(data) == 0 {
		return nil
	}
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&stored); err != nil {
		return err
	}
	for i, number := range stored.Offers {
		if number > 0 {
			stored.Edges[i].Offers = stored.Lists[number-1]
		}
	}
	s.Edges, s.Targets = stored.Edges, stored.Targets
	return nil
}
