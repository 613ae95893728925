package protocol

import (
	"encoding/json"

	"github.com/sourcegraph/jsonrpc2"
)

// An ID names a request. The protocol's numbers are signed. The library reads a
// negative one into a uint64, and would write it back as a huge number.
type ID jsonrpc2.ID

func (id ID) MarshalJSON() ([]byte, error) {
	if id.IsString {
		return json.Marshal(id.Str)
	}
	return json.Marshal(int64(id.Num))
}

func (id *ID) UnmarshalJSON(data []byte) error {
	var number int64
	if json.Unmarshal(data, &number) == nil {
		*id = ID{Num: uint64(number)}
		return nil
	}
	*id = ID{IsString: true}
	return json.Unmarshal(data, &id.Str)
}

// Response returns the answer to a request. id is nil if the request could not be read.
func Response(id *ID, result any, fault *jsonrpc2.Error) any {
	if fault != nil {
		return map[string]any{"jsonrpc": "2.0", "id": id, "error": fault}
	}
	return map[string]any{"jsonrpc": "2.0", "id": id, "result": result}
}
