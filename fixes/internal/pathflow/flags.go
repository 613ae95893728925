package pathflow

import (
	"go/ast"
	"go/constant"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// Flags is what is known of the flags of an open.
type Flags struct {
	Writes      bool // they may
	StopsAtLink bool // they surely do not follow a link in the last element
	Unusual     bool // they may hold O_NOFOLLOW or O_PATH, which os.Root does not heed
}

// Flags returns those of an Operation.
func (g *Graph) Flags(u *Use) Flags { return g.flagsOf(g.pkg.At(u.Call.Pos()), u.Call, u.Op) }

func (g *Graph) flagsOf(f *flow.Func, call *ast.CallExpr, op *catalog.Op) Flags {
	if !op.HasFlags {
		return Flags{}
	}
	flags := g.flags.Read(f.Value(flow.Operands(f.Info, call)[op.Args[0].Index+1]))
	return Flags{Writes: flags.Write || flags.Unknown, StopsAtLink: flags.Exclusive || flags.NoFollow, Unusual: flags.Unknown || flags.OnLink}
}

// mayNotFollow reports whether a system call such as Fchmodat has flags, which may hold AT_SYMLINK_NOFOLLOW.
func mayNotFollow(f *flow.Func, call *ast.CallExpr, op *catalog.Op) bool {
	name := op.Name[strings.LastIndexByte(op.Name, '.')+1:]
	if !slices.Contains([]string{"Fchmodat", "Fchownat", "UtimesNanoAt", "Fstatat", "Faccessat"}, name) {
		return false
	}
	flags := f.Info.Types[call.Args[len(call.Args)-1]].Value
	return flags == nil || constant.Sign(flags) != 0
}
