package fixes

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
)

// locals hands out names for new variables. Blocks that do not nest may share one.
type locals struct {
	fn       *function
	declared map[local]bool
	below    map[local]bool // declared in a block inside this one
	next     map[string]int
}

type local struct {
	name  string
	block ast.Node
}

// fresh returns the first free name for a variable declared before stmt, or else a numbered one.
func (l *locals) fresh(stmt ast.Stmt, wanted ...string) string {
	if l.declared == nil {
		l.declared, l.below, l.next = map[local]bool{}, map[local]bool{}, map[string]int{}
	}
	block := l.fn.Parent(stmt)
	free := func(name string) bool {
		for b := block; b != nil; b = l.fn.Parent(b) {
			if l.declared[local{name, b}] {
				return false
			}
		}
		// A package that the function does not mention yet may be needed by the new code.
		_, isPackage := l.fn.lookup(name, stmt).(*types.PkgName)
		return token.IsIdentifier(name) && !l.fn.spells(name) && !l.below[local{name, block}] && !isPackage
	}
	name := ""
	if i := slices.IndexFunc(wanted, free); i >= 0 {
		name = wanted[i]
	}
	for !free(name) {
		l.next[wanted[0]]++
		name = wanted[0] + strconv.Itoa(l.next[wanted[0]]+1)
	}
	l.declared[local{name, block}] = true
	for b := block; b != nil; b = l.fn.Parent(b) {
		l.below[local{name, b}] = true
	}
	return name
}
