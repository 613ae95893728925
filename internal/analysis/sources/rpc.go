package sources

import (
	"go/types"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// rpcRequest returns the request of a method that is shaped like a gRPC or Twirp handler, or nil:
//
//	Get(context.Context, *Request) (*Response, error)
//	Watch(*Request, stream) error
//
// A generated client differs by its call options.
func rpcRequest(sig *types.Signature) *types.Var {
	if !isProcedure(sig) {
		return nil
	}
	first, second, results := sig.Params().At(0), sig.Params().At(1), sig.Results()
	switch {
	case results.Len() == 2 && catalog.TypeName(first.Type()) == "context.Context" && isMessage(second.Type()) && isMessage(results.At(0).Type()):
		return second
	case results.Len() == 1 && isMessage(first.Type()) && isStream(second.Type()):
		return first
	}
	return nil
}

// netRPCArguments returns the first parameter of a method that net/rpc would serve, or nil.
func netRPCArguments(sig *types.Signature) *types.Var {
	if !isProcedure(sig) || sig.Results().Len() != 1 {
		return nil
	}
	return sig.Params().At(0)
}

// isProcedure reports whether sig is of a method that takes two parameters and can fail.
func isProcedure(sig *types.Signature) bool {
	results := sig.Results()
	return sig.Recv() != nil && sig.Params().Len() == 2 && results.Len() > 0 && flow.IsError(results.At(results.Len()-1).Type())
}

// ReceivesMessage reports whether a call takes the next message off a gRPC stream. Each service declares its own stream types.
func ReceivesMessage(v *flow.Value) bool {
	return v.Func != nil && v.Func.Name() == "Recv" && len(v.Args) == 1 && v.Args[0].Type != nil && isStream(v.Args[0].Type)
}

// isMessage reports whether t is a protocol buffer.
func isMessage(t types.Type) bool {
	return flow.StructOf(t) != nil && (hasMethod(t, "ProtoMessage") || hasMethod(t, "ProtoReflect"))
}

func isStream(t types.Type) bool { return hasMethod(t, "RecvMsg") }

func hasMethod(t types.Type, name string) bool {
	object, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	_, ok := object.(*types.Func)
	return ok
}
