package trace

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"reflect"
	"testing"
)

func TestShareIsStoredInLinearSpace(t *testing.T) {
	const count = 1000
	var methods []string
	for i := range count {
		methods = append(methods, fmt.Sprint("Method", i))
	}
	share := Share{Edges: []Edge{{To: "plain"}, {To: "other", Offers: []string{"Close"}}}, Targets: []Target{{Inputs: []Node{"plain"}}}}
	for _, method := range methods {
		share.Edges = append(share.Edges, Edge{To: Node(method), Offers: methods})
	}
	var stored bytes.Buffer
	if err := gob.NewEncoder(&stored).Encode(share); err != nil || stored.Len() > 100*count {
		t.Fatalf("%d bytes, %v", stored.Len(), err)
	}
	var got Share
	if err := gob.NewDecoder(&stored).Decode(&got); err != nil || !reflect.DeepEqual(got, share) {
		t.Errorf("the share changed, or %v", err)
	}
}
